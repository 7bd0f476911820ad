# A leading zero makes a number octal in MARS.
# test: flags --dialect mars
# test: exit 42
	.include "expect.inc"
	li $t0, 010
	expect $t0, 8
	finish
