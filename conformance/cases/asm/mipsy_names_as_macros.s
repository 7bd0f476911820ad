# A program's own macro takes the place of an instruction that MARS does not have.
	.macro push (%value)
	li $a0, %value
	.end_macro
	.macro ins
	li $v0, 1
	syscall
	.end_macro
	push (4)
	ins
