# Polls the console at 0xffff0000 to copy a line.
main: lui $t0, 0xffff
receive: lw $t1, 0($t0)
	andi $t1, $t1, 1
	beqz $t1, receive
	lw $t2, 4($t0)
transmit: lw $t1, 8($t0)
	andi $t1, $t1, 1
	beqz $t1, transmit
	sw $t2, 12($t0)
	bne $t2, '\n', receive
	jr $ra
