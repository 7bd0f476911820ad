# Start-up under SPIM and MARS, which leave argc and argv in $a0 and $a1, and align $sp to 4 only.
	.section .text.__start,"ax",@progbits
	.globl	__start
	.ent	__start
__start:
	move	$s0, $a0
	move	$s1, $a1
	move	$a2, $sp
	li	$t0, -8
	and	$sp, $sp, $t0
	addiu	$sp, $sp, -16
	bnez	$s0, __start_prepare
	la	$s1, __no_arguments
__start_prepare:
	move	$a1, $s1
	jal	__prepare_main
	move	$a0, $s0
	move	$a1, $s1
	move	$a2, $v0
	jal	main
	move	$a0, $v0
	jal	exit
	.end	__start

# MARS gives no argv unless it is asked to. This is an empty one, and an empty environment.
	.data
	.align	2
__no_arguments:
	.word	0, 0
