# Start-up and system calls under Linux.

# The kernel leaves argc at $sp, with argv and then the environment above it.
	.section .text.__start,"ax",@progbits
	.globl	__start
	.ent	__start
__start:
	la	$gp, _gp
	lw	$s0, 0($sp)
	addiu	$s1, $sp, 4
	move	$a0, $s0
	move	$a1, $s1
	move	$a2, $sp
	li	$t0, -8
	and	$sp, $sp, $t0
	addiu	$sp, $sp, -16
	jal	__prepare_main
	move	$a0, $s0
	move	$a1, $s1
	move	$a2, $v0
	jal	main
	move	$a0, $v0
	jal	exit
	.end	__start

# The kernel sets $a3 when $v0 is an error number.
	.section .text.__linux_call,"ax",@progbits
	.globl	__linux_call
	.ent	__linux_call
__linux_call:
	.set	noreorder
	move	$v0, $a3
	syscall
	negu	$v1, $v0
	jr	$ra
	movn	$v0, $v1, $a3
	.set	reorder
	.end	__linux_call

# The same for up to six arguments, which follow the number. The kernel finds the last two on the stack.
	.section .text.__system_call,"ax",@progbits
	.globl	__system_call
	.ent	__system_call
__system_call:
	move	$v0, $a0
	move	$a0, $a1
	move	$a1, $a2
	move	$a2, $a3
	lw	$a3, 16($sp)
	lw	$t0, 20($sp)
	lw	$t1, 24($sp)
	addiu	$sp, $sp, -24
	sw	$t0, 16($sp)
	sw	$t1, 20($sp)
	syscall
	addiu	$sp, $sp, 24
	negu	$v1, $v0
	movn	$v0, $v1, $a3
	jr	$ra
	.end	__system_call
