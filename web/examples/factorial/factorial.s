# Computes 5! by recursion. Click the number of line 21 to
# set a breakpoint, press Run, and look at the Stack panel.

	.text
	.globl	main
main:	li	$a0, 5
	jal	fact
	move	$a0, $v0
	li	$v0, 1		# print_int
	syscall
	li	$v0, 10		# exit
	syscall

# Returns the factorial of $a0 in $v0.
fact:	addi	$sp, $sp, -8
	sw	$ra, 4($sp)
	sw	$s0, 0($sp)
	move	$s0, $a0	# a call keeps $s0, but not $a0
	bgtz	$s0, recurse

	li	$v0, 1		# 0! is 1
	j	return

recurse:
	addi	$a0, $s0, -1
	jal	fact
	mul	$v0, $v0, $s0

return:	lw	$s0, 0($sp)
	lw	$ra, 4($sp)
	addi	$sp, $sp, 8
	jr	$ra
