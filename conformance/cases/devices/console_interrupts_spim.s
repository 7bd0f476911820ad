# test: flags --keys 50:hi --max-instructions 100000
# In SPIM the keyboard interrupts with bit 11 of Cause and the display with bit 10. The handler prints the bits.
main:	lui $t0, 0xffff
	li $t1, 2
	sw $t1, 0($t0)
	mfc0 $t2, $12
	ori $t2, $t2, 1
	mtc0 $t2, $12
	li $t3, 0
wait:	bne $t3, 'i', wait
	sw $t1, 8($t0)
idle:	j idle
	.ktext 0x80000180
	mfc0 $a0, $13
	li $v0, 34
	syscall
	andi $k0, $a0, 0x400
	bnez $k0, finish
	lw $t3, 4($t0)
	sw $t3, 12($t0)
	eret
finish:	li $v0, 10
	syscall
