# test: flags --dialect mars --keys 2000:6 --max-instructions 100000
# The timer interrupts after each 30 instructions of the program's own, with bit 10 of Cause. The keypad has bit 11.
	lui $t0, 0xffff
	li $t1, 0x80
	sb $t1, 0x12($t0)
	li $t2, 0
	li $t3, 0
	sb $t1, 0x13($t0)
count:	addiu $t2, $t2, 1
	b count
	.ktext 0x80000180
	mfc0 $k0, $13
	bne $k0, 0x400, key
	addiu $t3, $t3, 15
	tne $t2, $t3
	eret
key:	tnei $k0, 0x800
	teqi $t3, 0
	li $t1, 0x82
	sb $t1, 0x12($t0)
	lbu $a0, 0x14($t0)
	li $v0, 34
	syscall
	li $v0, 10
	syscall
