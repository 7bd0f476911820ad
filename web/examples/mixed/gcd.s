# Euclid's algorithm. The arguments are in $a0 and $a1.

	.text
	.globl	gcd
gcd:	beqz	$a1, done
	rem	$t0, $a0, $a1
	move	$a0, $a1
	move	$a1, $t0
	j	gcd
done:	move	$v0, $a0
	jr	$ra
