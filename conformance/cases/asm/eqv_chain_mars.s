# test: flags --dialect mars
# A name may stand for one that is defined later. MARS has no octal or hexadecimal escapes, and cuts a wide number.
	.eqv FIRST SECOND
	.eqv SECOND 4294967303
	.data
text:	.asciiz "\x41\101"
	.text
	li $a0, FIRST
	li $v0, 1
	syscall
	la $a0, text
	li $v0, 4
	syscall
