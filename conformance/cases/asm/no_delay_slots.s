# The instruction after a taken branch does not run, and a call returns to the very next one.
# test: exit 42
	.include "expect.inc"
main: li $t0, 1
	b over
	li $t0, 2
over: expect $t0, 1
	jal callee
next: finish
callee: la $t0, next
	tne $t0, $ra
	jr $ra
	break
