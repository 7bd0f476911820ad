# A file in MARS's syntax may still keep its functions above `main`, and return from `main`.
	.eqv PRINT_FLOAT 2
	.data
price:	.float 4.1
	.text
show:	li $v0, PRINT_FLOAT
	syscall
	jr $ra
main:	subi $sp, $sp, 8
	sw $ra, 0($sp)
	l.s $f12, price
	jal show
	lw $ra, 0($sp)
	addi $sp, $sp, 8
	jr $ra
