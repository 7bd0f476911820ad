	.module fp=32
	.globl main
main:	addiu $sp, $sp, -24
	sw $ra, 20($sp)
	li $a0, 41
	jal next
	lw $ra, 20($sp)
	addiu $sp, $sp, 24
	jr $ra

next:	addiu $v0, $a0, 1
	move $v1, $v0 # counted
	jr $ra
