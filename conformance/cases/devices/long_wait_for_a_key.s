# test: flags --keys 1000002:a,2000000:b
# A long wait for a key ends at the very instruction, and the registers read as before during it.
main:	lui $t0, 0xffff
	li $t3, 0
first:	lw $t1, 0($t0)
	lw $t2, 8($t0)
	addu $t3, $t3, $t2
	beqz $t1, first
	move $a0, $t3
	li $v0, 1
	syscall
	li $v0, 11
second:	lw $a0, 4($t0)
	bne $a0, 'b', second
	sw $a0, 12($t0)
	jr $ra
