# This should print 7 + 3 * 3, which is 16. Press Run, and
# then rewind to the instruction that broke the convention.

	.text
	.globl	main
main:	li	$s0, 7
	li	$a0, 3
	jal	square
	add	$a0, $s0, $v0
	li	$v0, 1		# print_int
	syscall
	li	$v0, 10		# exit
	syscall

square:	move	$s0, $a0
	mul	$v0, $s0, $s0
	jr	$ra
