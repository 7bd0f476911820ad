# In MARS, read_string and read_char drop the rest of the line, and read_int trims it.
# test: flags --dialect mars
# test: exit 42
	.include "expect.inc"
	.data
buffer: .space 8
	.text
	la $a0, buffer
	li $a1, 4
	system 8
	expect_word buffer, 0x00636261
	system 12
	expect $v0, 'x'
	system 5
	expect $v0, -12
	finish
