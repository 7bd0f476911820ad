# test: flags --dialect mars
	li $v0, 12
	syscall # test: fault bad-syscall
