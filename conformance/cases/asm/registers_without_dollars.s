# Some courses' MARS takes registers without `$`. Where an address belongs, such a name is still a label.
	.data
s1:	.word 40
	.text
f1:	push ra
	lw t0, s1
	la t1, s1
	lw t1, (t1)
	lw t2, 0(sp)
	beq t0, t1, a1
	break
a1:	add v0, t0, a0
	pop ra
	jr ra
	.globl main
main:	li a0, 2
	jal f1
	move a0, v0
	li v0, 1
	syscall
	li v0, 10
	syscall
