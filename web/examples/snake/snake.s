# Snake. Steer with w, a, s and d, and eat the red food.
#
# The Display panel takes its settings from these lines:
# Unit width in pixels: 8
# Unit height in pixels: 8
# Display width in pixels: 256
# Display height in pixels: 256
# Base address for display: 0x10008000 ($gp)

	.eqv	DISPLAY 0x10008000
	.eqv	KEYBOARD 0xffff0000
	.eqv	GREEN 0x33cc55
	.eqv	RED 0xff4433

	.data
body:	.space	4096		# a queue of cells, each row * 32 + column
over:	.asciiz	"Game over. Your length: "

# $s0 and $s1 are the head's column and row, $s2 and $s3 its
# direction, and $s4 and $s5 the two ends of the queue.
	.text
	.globl	main
main:	li	$s0, 8
	li	$s1, 16
	li	$s2, 1
	li	$s3, 0
	li	$s4, 0
	li	$s5, 0
	li	$s6, 1		# the length
	sw	$zero, body
	jal	feed

frame:	lw	$t0, KEYBOARD	# has a key been pressed?
	beqz	$t0, advance
	li	$t0, KEYBOARD
	lw	$t0, 4($t0)
	seq	$t1, $t0, 'd'
	seq	$t2, $t0, 'a'
	sub	$t1, $t1, $t2	# the new step across
	seq	$t2, $t0, 's'
	seq	$t3, $t0, 'w'
	sub	$t2, $t2, $t3	# the new step down
	beq	$t1, $t2, advance	# it was some other key
	move	$s2, $t1
	move	$s3, $t2

advance:
	add	$s0, $s0, $s2	# the edges wrap round
	andi	$s0, $s0, 31
	add	$s1, $s1, $s3
	andi	$s1, $s1, 31
	sll	$t0, $s1, 5
	add	$t0, $t0, $s0
	sll	$t0, $t0, 2
	lw	$t1, DISPLAY($t0)
	beq	$t1, GREEN, lose
	li	$t2, GREEN
	sw	$t2, DISPLAY($t0)
	addi	$s4, $s4, 4	# the head joins the queue
	andi	$s4, $s4, 4095
	sw	$t0, body($s4)
	bne	$t1, RED, shrink
	addi	$s6, $s6, 1
	jal	feed
	j	wait

shrink:	lw	$t0, body($s5)	# the tail leaves it
	sw	$zero, DISPLAY($t0)
	addi	$s5, $s5, 4
	andi	$s5, $s5, 4095

wait:	li	$a0, 120
	li	$v0, 32		# sleep, in milliseconds
	syscall
	j	frame

lose:	la	$a0, over
	li	$v0, 4		# print_string
	syscall
	move	$a0, $s6
	li	$v0, 1		# print_int
	syscall
	li	$v0, 10		# exit
	syscall

# Puts food on a random empty cell.
feed:	li	$a0, 0
	li	$a1, 1024
	li	$v0, 42		# a random number below $a1
	syscall
	sll	$t0, $a0, 2
	lw	$t1, DISPLAY($t0)
	bnez	$t1, feed
	li	$t1, RED
	sw	$t1, DISPLAY($t0)
	jr	$ra
