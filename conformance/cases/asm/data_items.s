# Sizes and byte order of data, repeats, values that are too wide, and data among the code.
# test: exit 42
	.include "expect.inc"
	.data
bytes: .byte 1, 2, 0x103, -1
halves: .half 0x1234, -1
repeats: .word 7:2, 8:3
real: .double 1.5
strings: .ascii "ab", "c"
	.asciiz "d" "e"
next: .byte 9
	.text
main: expect_word bytes, 0xff030201
	expect_word halves, 0xffff1234
	expect_word repeats+4, 7
	expect_word repeats+16, 8
	expect_distance bytes, real, 32
	expect_word real+4, 0x3ff80000
	expect_distance strings, next, 7
	expect_word in_code, 77
	expect_byte text_in_code, 104
	j aligned
in_code: .word 77
text_in_code: .asciiz "hi"
	.align 2
aligned: finish
