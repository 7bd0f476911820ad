# Games read the key once for each that they know, and clear the ready bit before or after. No key is lost by that.
main:	lui $t0, 0xffff
	li $v0, 11
poll:	lw $t1, 0($t0)
	bne $t1, 1, done
	lw $a0, 4($t0)
	syscall
	lw $a0, 4($t0)
	syscall
	sw $zero, 0($t0)
	lw $t1, 0($t0)
	sw $zero, 0($t0)
	lw $a0, 4($t0)
	syscall
	j poll
done:	jr $ra
