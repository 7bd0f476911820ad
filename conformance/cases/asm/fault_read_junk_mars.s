# In MARS, a line that is not one integer is an error.
# test: flags --dialect mars
	li $v0, 5
	syscall # test: fault bad-syscall
