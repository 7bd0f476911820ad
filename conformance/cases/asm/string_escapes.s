# Escapes mean what they mean in C.
# test: exit 42
	.include "expect.inc"
	.data
text: .asciiz "\\n\r\'\0\000\101\x41z"
end:
	.text
main: expect_distance text, end, 10
	expect_byte text, 92
	expect_byte text+1, 110
	expect_byte text+2, 13
	expect_byte text+3, 39
	expect_byte text+4, 0
	expect_byte text+5, 0
	expect_byte text+6, 65
	expect_byte text+7, 65
	expect_byte text+8, 122
	finish
