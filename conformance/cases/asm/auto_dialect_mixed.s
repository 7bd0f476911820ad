# MARS has no `=` and SPIM no `.eqv`. A file that neither could assemble runs as in SPIM.
	.eqv PRINT_FLOAT 2
	EXIT = 10
	.data
half:	.float 0.5
	.text
main:	l.s $f12, half
	li $v0, PRINT_FLOAT
	syscall
	li $v0, EXIT
	syscall
