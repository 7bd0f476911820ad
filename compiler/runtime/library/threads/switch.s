# Switches from one thread's stack to another's: void __switch_stacks(void **from, void *to).
# It pushes what o32 preserves across a call and the floating-point status, and pops the same from the other stack.
# `struct switch_frame` in threads.c describes this frame, since a new thread starts by returning through one.

	.section .text.__switch_stacks,"ax",@progbits
	.globl	__switch_stacks
	.ent	__switch_stacks
__switch_stacks:
	addiu	$sp, $sp, -96
	sdc1	$f20, 0($sp)
	sdc1	$f22, 8($sp)
	sdc1	$f24, 16($sp)
	sdc1	$f26, 24($sp)
	sdc1	$f28, 32($sp)
	sdc1	$f30, 40($sp)
	sw	$s0, 48($sp)
	sw	$s1, 52($sp)
	sw	$s2, 56($sp)
	sw	$s3, 60($sp)
	sw	$s4, 64($sp)
	sw	$s5, 68($sp)
	sw	$s6, 72($sp)
	sw	$s7, 76($sp)
	sw	$fp, 80($sp)
	sw	$ra, 84($sp)
	cfc1	$t0, $31
	sw	$t0, 88($sp)
	sw	$sp, 0($a0)

	move	$sp, $a1
	lw	$t0, 88($sp)
	ctc1	$t0, $31
	ldc1	$f20, 0($sp)
	ldc1	$f22, 8($sp)
	ldc1	$f24, 16($sp)
	ldc1	$f26, 24($sp)
	ldc1	$f28, 32($sp)
	ldc1	$f30, 40($sp)
	lw	$s0, 48($sp)
	lw	$s1, 52($sp)
	lw	$s2, 56($sp)
	lw	$s3, 60($sp)
	lw	$s4, 64($sp)
	lw	$s5, 68($sp)
	lw	$s6, 72($sp)
	lw	$s7, 76($sp)
	lw	$fp, 80($sp)
	lw	$ra, 84($sp)
	addiu	$sp, $sp, 96
	jr	$ra
	.end	__switch_stacks
