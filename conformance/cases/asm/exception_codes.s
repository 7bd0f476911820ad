# The code of each exception as SPIM gives it. The instruction that overflows changes nothing.
# test: flags --check off
# test: exit 42
	.include "expect.inc"
main: lw $t0, 1($gp)
	expect $s0, 4
	sh $t0, 1($gp)
	expect $s0, 5
	lw $t0, 0($zero)
	expect $s0, 7
	break 2
	expect $s0, 9
	li $t0, 0x7fffffff
	addi $t0, $t0, 1
	expect $s0, 12
	expect $t0, 0x7fffffff
	teq $t0, $t0
	expect $s0, 13
	expect $s1, 2
	mfc0 $t0, $12
	andi $t0, $t0, 2
	expect $t0, 0
	mtc0 $s0, $11
	mfc0 $t0, $11
	expect $t0, 13
	finish

	.ktext 0x80000180
	mfc0 $s0, $13
	srl $s0, $s0, 2
	andi $s0, $s0, 31
	mfc0 $s1, $12
	andi $s1, $s1, 2
	mfc0 $k0, $14
	addiu $k0, $k0, 4
	mtc0 $k0, $14
	eret
