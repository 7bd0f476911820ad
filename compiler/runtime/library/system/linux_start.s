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
