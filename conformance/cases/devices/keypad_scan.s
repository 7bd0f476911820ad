# test: flags --max-instructions 100000
# Digital Lab Sim's keypad gives a key's column and row while that row is selected. Each key is seen once.
main:	lui $t0, 0xffff
	li $t3, 3
first:	li $t1, 1
scan:	sb $t1, 0x12($t0)
	lbu $a0, 0x14($t0)
	beqz $a0, next
	li $v0, 34
	syscall
	addiu $t3, $t3, -1
	beqz $t3, done
next:	sll $t1, $t1, 1
	bne $t1, 16, scan
	j first
done:	jr $ra
