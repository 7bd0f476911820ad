# Reads a matrix of 16 by 16 words. Run it, and look at the
# Cache panel. Then swap the two numbers below, to go down the
# columns, and run it again.

	.eqv	INNER 4		# bytes to the next word in a row
	.eqv	OUTER 64	# bytes to the next row

	.data
matrix:	.space	1024

	.text
	.globl	main
main:	la	$t0, matrix
	li	$t1, 16
outer:	move	$t2, $t0
	li	$t3, 16
inner:	lw	$t4, 0($t2)
	addi	$t2, $t2, INNER
	addi	$t3, $t3, -1
	bgtz	$t3, inner
	addi	$t0, $t0, OUTER
	addi	$t1, $t1, -1
	bgtz	$t1, outer

	li	$v0, 10		# exit
	syscall
