# The Tests panel runs these comments. One of them fails:
# can you mend the function?
#
# test: call largest([3, 9, 4], 3) = 9
# test: call largest([5], 1) = 5
# test: call largest([-7, -2, -4], 3) = -2

# Returns the largest of the $a1 words at $a0.
	.globl	largest
largest:
	li	$v0, 0
next:	lw	$t0, 0($a0)
	ble	$t0, $v0, keep
	move	$v0, $t0
keep:	addi	$a0, $a0, 4
	addi	$a1, $a1, -1
	bgtz	$a1, next
	jr	$ra
