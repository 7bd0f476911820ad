# The control and status register of the floating-point unit, for <fenv.h>.

	.section .text.__float_status,"ax",@progbits
	.globl	__float_status
	.ent	__float_status
__float_status:
	cfc1	$v0, $31
	jr	$ra
	.end	__float_status

	.section .text.__set_float_status,"ax",@progbits
	.globl	__set_float_status
	.ent	__set_float_status
__set_float_status:
	ctc1	$a0, $31
	li	$v0, 0
	jr	$ra
	.end	__set_float_status
