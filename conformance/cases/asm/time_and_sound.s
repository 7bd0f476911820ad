# The clock is the program's own, so sleeping moves it and takes no time. Notes are not played.
# test: exit 42
	.include "expect.inc"
main: system 30
	move $s0, $a0
	li $a0, 60000
	system 32
	system 30
	subu $t0, $a0, $s0
	expect $t0, 60000
	li $a0, 60
	li $a1, 1
	li $a2, 0
	li $a3, 100
	system 31
	system 33
	finish
