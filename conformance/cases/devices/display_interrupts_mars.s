# test: flags --dialect mars --max-instructions 100000
# In MARS the display interrupts after each character, with bit 9 of Cause.
	.data
text:	.asciiz "ok\n"
	.text
	lui $t0, 0xffff
	li $t1, 2
	sw $t1, 8($t0)
	la $t2, text
	li $t1, '>'
	sw $t1, 12($t0)
idle:	b idle
	.ktext 0x80000180
	mfc0 $k0, $13
	tnei $k0, 0x200
	lb $k0, 0($t2)
	beqz $k0, finish
	sw $k0, 12($t0)
	addiu $t2, $t2, 1
	eret
finish:	li $v0, 10
	syscall
