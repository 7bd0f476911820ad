# test: exit 42
# `!` is "or not". Strings with no comma between them are one, and a backslash that starts no escape is dropped.
	.module fp=32
	.include "expect.inc"
	.data
word:	.word 5!1, 3-4
joined:	.asciz "a" "b", "\q"
after:
	.text
	.globl main
main:	expect_word word, -1
	expect_word word+4, -1
	expect_distance joined, after, 5
	expect_byte joined+3, 'q'
	finish
