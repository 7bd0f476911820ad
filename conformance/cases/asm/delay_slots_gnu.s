# A file with `.module` has delay slots: the assembler's under `.set reorder`, and otherwise the author's.
# test: exit 42
	.include "expect.inc"
	.module fp=32
	.globl __start
__start: li $t0, 1
	b 1f
	li $t0, 2
1: expect $t0, 1
	.set noreorder
	b 1f
	li $t0, 3
1: expect $t0, 3
	.set reorder
	li $t0, 010
	li $t1, 2
	div $t0, $t1
	expect $t0, 4
	finish
