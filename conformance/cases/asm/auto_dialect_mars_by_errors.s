# Only MARS takes an unknown directive, words after `.text`, and a string with no closing quote.
	.glob main
	.data
text:	.asciiz "cut!
	.text main
main:	la $a0, text
	li $v0, 4
	syscall
	li $v0, 10
	syscall
