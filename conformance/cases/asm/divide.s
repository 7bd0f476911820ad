# `div` with two operands is the machine's, and by zero leaves HI and LO alone.
# test: exit 42
	.include "expect.inc"
main: li $t0, 17
	li $t1, 5
	div $t0, $t1
	expect $t0, 17
	div $t0, $zero
	mflo $t2
	expect $t2, 3
	mfhi $t2
	expect $t2, 2
	li $t0, 0x80000000
	li $t1, -1
	div $t0, $t1
	mflo $t2
	expect $t2, 0x80000000
	mfhi $t2
	expect $t2, 0
	finish
