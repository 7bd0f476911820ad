# Press Run to run this program, or Step to follow it line by line.
# Rest the pointer on an instruction to see what it does.

	.data
hello:	.asciiz	"Hello, world!\n"

	.text
	.globl	main
main:	la	$a0, hello	# the string to print
	li	$v0, 4		# print_string
	syscall

	li	$v0, 10		# exit
	syscall
