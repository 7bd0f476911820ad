# `.extern` reserves room near $gp, and `.comm` in the data.
# test: exit 42
	.include "expect.inc"
	.extern near 8
	.extern nearer 4
	.comm shared 12
main: la $t0, near
	expect $t0, 0x10000000
	expect_distance near, nearer, 8
	li $t1, 5
	sw $t1, shared+8
	expect_word shared+8, 5
	sw $t1, near
	lw $t2, -32768($gp)
	expect $t2, 5
	finish
