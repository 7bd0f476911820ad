# A byte-order mark is skipped, and bytes that are not UTF-8 (café) pass through.
	.data
text: .asciiz "café\n"
	.text
main: la $a0, text
	li $v0, 4
	syscall
	jr $ra
