# test: flags --keys 100:x,200:q
# Some games read only the key's word, and store 0 there when they have dealt with it.
main:	lw $a0, 0xffff0004
	beqz $a0, main
	sw $zero, 0xffff0004
	li $v0, 11
	syscall
	bne $a0, 'q', main
	jr $ra
