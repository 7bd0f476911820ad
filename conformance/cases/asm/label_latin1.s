# test: flags --dialect mars
# The label has a letter in Latin-1, as MARS saves it on Windows.
	li $a0, 3
	jal triplé
	move $a0, $v0
	li $v0, 1
	syscall
	li $v0, 10
	syscall
triplé:	mul $v0, $a0, 3
	jr $ra
