# The macros, repeats and conditions of GNU as.
# test: exit 42
	.include "expect.inc"
	.macro sum to, first, second=10
	li \to, \first + \second
	.endm
	.macro count_down from
	.if \from
	.byte \from
	count_down \from-1
	.endif
	.endm
	.data
counted: count_down 4
listed:
	.irp value, 5, 6
	.byte \value
	.endr
	.rept 2
	.byte 7
	.endr
	.text
main: sum $t0, 1, 2
	expect $t0, 3
	sum $t0, 1
	expect $t0, 11
	sum second=5, first=4, to=$t0
	expect $t0, 9
	expect_word counted, 0x01020304
	expect_word listed, 0x07070605
	.ifdef missing
	break
	.else
	finish
	.endif
