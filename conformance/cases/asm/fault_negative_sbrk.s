main: li $a0, -8
	li $v0, 9
	syscall # test: fault bad-syscall
