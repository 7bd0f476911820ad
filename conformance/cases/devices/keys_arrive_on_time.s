# test: flags --keys '40:ab,400:\,'
# The program goes on until a key arrives. It prints each key, then how often it had polled, at four instructions a time.
main:	lui $t0, 0xffff
	li $t2, 3
next:	li $t3, 0
poll:	lw $t1, 0($t0)
	andi $t1, $t1, 1
	addiu $t3, $t3, 1
	beqz $t1, poll
	lw $a0, 4($t0)
	li $v0, 11
	syscall
	move $a0, $t3
	li $v0, 1
	syscall
	addiu $t2, $t2, -1
	bnez $t2, next
	jr $ra
