# Nonlocal jumps. A jmp_buf holds the return address, $sp and the registers that o32 preserves.
# The other names are those that glibc's header turns these into.

	.section .text.setjmp,"ax",@progbits
	.globl	setjmp
	.ent	setjmp
setjmp:
	sw	$ra, 0($a0)
	sw	$sp, 4($a0)
	sw	$s0, 8($a0)
	sw	$s1, 12($a0)
	sw	$s2, 16($a0)
	sw	$s3, 20($a0)
	sw	$s4, 24($a0)
	sw	$s5, 28($a0)
	sw	$s6, 32($a0)
	sw	$s7, 36($a0)
	sw	$fp, 40($a0)
	sdc1	$f20, 48($a0)
	sdc1	$f22, 56($a0)
	sdc1	$f24, 64($a0)
	sdc1	$f26, 72($a0)
	sdc1	$f28, 80($a0)
	sdc1	$f30, 88($a0)
	li	$v0, 0
	jr	$ra
	.end	setjmp

# These also store whether to restore the blocked signals, and which those are, for siglongjmp.
	.section .text.__sigsetjmp,"ax",@progbits
	.globl	__sigsetjmp
	.globl	_setjmp
	.ent	_setjmp
_setjmp:
	li	$a1, 0
__sigsetjmp:
	lw	$t0, __blocked_signals
	sw	$a1, 96($a0)
	sw	$t0, 100($a0)
	j	setjmp
	.end	_setjmp

	.section .text.longjmp,"ax",@progbits
	.globl	longjmp
	.globl	_longjmp
	.ent	longjmp
longjmp:
_longjmp:
	lw	$ra, 0($a0)
	lw	$s0, 8($a0)
	lw	$s1, 12($a0)
	lw	$s2, 16($a0)
	lw	$s3, 20($a0)
	lw	$s4, 24($a0)
	lw	$s5, 28($a0)
	lw	$s6, 32($a0)
	lw	$s7, 36($a0)
	lw	$fp, 40($a0)
	ldc1	$f20, 48($a0)
	ldc1	$f22, 56($a0)
	ldc1	$f24, 64($a0)
	ldc1	$f26, 72($a0)
	ldc1	$f28, 80($a0)
	ldc1	$f30, 88($a0)
	lw	$sp, 4($a0)
	sltiu	$v0, $a1, 1		# setjmp must not return 0 again
	addu	$v0, $v0, $a1
	jr	$ra
	.end	longjmp
