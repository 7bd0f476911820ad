# SPIM has no `subi`, so the program starts at its first instruction, as in MARS.
setup:	li $a0, 8
main:	subi $a0, $a0, 1
	li $v0, 1
	syscall
	li $v0, 10
	syscall
