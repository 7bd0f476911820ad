# As in SPIM, a program may read and change its own instructions.
# test: exit 42
	.include "expect.inc"
main: lw $t0, model
	sw $t0, changed
changed: li $t1, 1
	expect $t1, 2
	finish
model: li $t1, 2
