# Start-up and system calls under Linux.

# The kernel leaves argc at $sp, with argv and then the environment above it. The linker gathers the constructors of
# all files between __init_array_start and __init_array_end.
	.section .text.__start,"ax",@progbits
	.globl	__start
	.ent	__start
__start:
	.set	noreorder
	la	$gp, _gp
	lw	$s0, 0($sp)
	addiu	$s1, $sp, 4
	sw	$sp, %gp_rel(__stack_top)($gp)
	sw	$s1, %gp_rel(__arguments)($gp)
	sll	$t0, $s0, 2
	addu	$t0, $s1, $t0
	addiu	$t0, $t0, 4
	sw	$t0, %gp_rel(environ)($gp)
	la	$s2, __init_array_start
	la	$s3, __init_array_end
	ins	$sp, $zero, 0, 3	# aligns the stack to 8
	beq	$s2, $s3, 2f
	addiu	$sp, $sp, -16
1:	lw	$t9, 0($s2)
	jalr	$t9
	addiu	$s2, $s2, 4
	bne	$s2, $s3, 1b
	nop
2:	move	$a0, $s0
	lw	$a2, %gp_rel(environ)($gp)
	jal	main
	move	$a1, $s1
	jal	exit
	move	$a0, $v0
	.set	reorder
	.end	__start

	.section .text.__system_exit,"ax",@progbits
	.globl	__system_exit
	.ent	__system_exit
__system_exit:
	li	$v0, 4246		# exit_group
	syscall
	.end	__system_exit

# Makes a system call with three arguments and then its number. The kernel sets $a3 when $v0 is an error number.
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

# Makes a system call with its number and then up to six arguments. The kernel finds the last two on the stack.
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
