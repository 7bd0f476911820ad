# Labels are private to their file unless they are global.
# test: with two_files_other.s
# test: exit 42
	.include "expect.inc"
	.data
private: .word 1
	.text
main: jal other
	expect $v0, 2
	expect_word private, 1
	expect_word public, 3
	finish
