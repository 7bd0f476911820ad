# What only GNU as takes is accepted in a SPIM-style file too.
# test: exit 42
	.include "expect.inc"
	.data
value: .word 7
	.text
main: first: second: /* three labels, and a comment
	of two lines */ li $t0, 2
	expect_distance first, second, 0
1: addiu $t0, $t0, -1
	bnez $t0, 1b
	b 1f
	li $t0, 9
1: expect $t0, 0
	lui $t1, %hi(value)
	lw $t2, %lo(value)($t1)
	expect $t2, 7
	addiu $t1, $t1, %lo(value)
	li $t3, value
	tne $t1, $t3
	add $t2, $t2
	expect $t2, 14
	j a$b
	break
a$b: finish
