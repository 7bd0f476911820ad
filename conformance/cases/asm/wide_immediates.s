# A constant that does not fit its instruction goes through $at, and so does a large offset.
# test: exit 42
	.include "expect.inc"
	.data
start: .space 70000
last: .word 5
	.text
main: li $t0, 1
	addi $t1, $t0, 100000
	expect $t1, 100001
	addiu $t1, $t0, 0xffff
	expect $t1, 65536
	andi $t1, $t1, 0x30000
	expect $t1, 65536
	slti $t1, $t0, 40000
	expect $t1, 1
	la $t2, start
	lw $t1, 70000($t2)
	expect $t1, 5
	la $t2, 70000($t2)
	lw $t1, ($t2)
	expect $t1, 5
	finish
