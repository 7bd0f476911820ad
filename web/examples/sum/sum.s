# Reads numbers into an array until a 0, and prints their sum.
# The Memory panel shows the array as it fills.

	.data
array:	.space	64		# room for 16 words
prompt:	.asciiz	"A number, or 0 to stop: "
answer:	.asciiz	"The sum is "

	.text
	.globl	main
main:	la	$t0, array	# the next free word
	addi	$t1, $t0, 64	# the end of the array
	li	$t2, 0		# the sum

read:	la	$a0, prompt
	li	$v0, 4		# print_string
	syscall
	li	$v0, 5		# read_int
	syscall
	beqz	$v0, done
	sw	$v0, 0($t0)
	add	$t2, $t2, $v0
	addi	$t0, $t0, 4
	blt	$t0, $t1, read

done:	la	$a0, answer
	li	$v0, 4
	syscall
	move	$a0, $t2
	li	$v0, 1		# print_int
	syscall
	li	$v0, 10		# exit
	syscall
