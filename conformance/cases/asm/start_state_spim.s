# Where things are when SPIM calls `main`.
# test: flags --check off
# test: exit 42
	.include "expect.inc"
main: expect $a0, 1
	lw $t0, 0($sp)
	expect $t0, 1
	expect $v0, 4
	addiu $t0, $sp, 4
	tne $t0, $a1
	lw $t0, 4($a1)
	expect $t0, 0
	lw $t0, ($a2)
	expect $t0, 0
	expect $gp, 0x10008000
	expect $s0, 0
	la $t0, main
	expect $t0, 0x00400024
	sw $t0, 16($sp)
	sw $t0, -4($gp)
	sw $t0, 4($gp)
	mfc0 $t0, $12
	expect $t0, 0x3000ff10
	li $a0, 5
	system 9
	expect $v0, 0x10020000
	system 9
	expect $v0, 0x10020008
	finish
