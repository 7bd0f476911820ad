# Directives that SPIM refuses and MARS drops have the meaning that GNU as gives them.
# test: exit 42
	.include "expect.inc"
	.file 1 "gnu_directives.c"
	.option pic0
	.section .rodata
text: .asciz "ab"
after: .2byte 0x0102
	.p2align 3
filled: .fill 2, 2, 0x0304
	.zero 4
	.quad 0x1122334455667788
	.text
	.global main
	.type main, @function
main: expect_distance text, after, 3
	expect_distance text, filled, 8
	expect_word filled, 0x03040304
	expect_word filled+12, 0x11223344
	finish
	.size main, .-main
