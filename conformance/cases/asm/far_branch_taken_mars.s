# test: flags --dialect mars
# A branch in MARS reaches any label, so this one enters the kernel's code.
	li $a0, 5
	bltz $a0, kernel
	bgtz $a0, kernel
	break
	.ktext
kernel:	li $v0, 1
	syscall
	li $v0, 10
	syscall
