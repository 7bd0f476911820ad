# Shows the last two keys that were pressed in the Lab Sim panel.

	.data
# The segments of each hexadecimal digit.
shapes:	.byte	0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07
	.byte	0x7f, 0x6f, 0x77, 0x7c, 0x39, 0x5e, 0x79, 0x71

	.text
	.globl	main
main:	li	$s0, 0xffff0010
	li	$s1, 0		# the segments of the right digit

scan:	li	$a0, 20
	li	$v0, 32		# sleep, in milliseconds
	syscall
	li	$t0, 1		# the bit of the row
	li	$t1, 0		# the first key of the row
row:	sb	$t0, 2($s0)
	lbu	$t2, 4($s0)
	bnez	$t2, pressed
	sll	$t0, $t0, 1
	addi	$t1, $t1, 4
	blt	$t1, 16, row
	j	scan

pressed:
	srl	$t2, $t2, 5	# the column is bit 4, 5, 6 or 7
column:	beqz	$t2, show
	srl	$t2, $t2, 1
	addi	$t1, $t1, 1
	j	column

show:	sb	$s1, 1($s0)
	lbu	$s1, shapes($t1)
	sb	$s1, 0($s0)
	j	scan
