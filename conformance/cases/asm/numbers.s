# The ways to write a number, and lists with no spaces or no commas.
# test: exit 42
	.include "expect.inc"
	.data
tight: .word 1,2
loose: .word 1 -2 +3
wide: .word 0xffffffff, 4294967295, -2147483648
reals: .float 1, .5, 1e2, 1.0E2, -2.5e-1
	.text
main: expect_word tight+4, 2
	expect_word loose+4, -2
	expect_word loose+8, 3
	expect_word wide, -1
	expect_word wide+4, -1
	expect_word wide+8, 0x80000000
	expect_word reals, 0x3f800000
	expect_word reals+4, 0x3f000000
	expect_word reals+8, 0x42c80000
	expect_word reals+12, 0x42c80000
	expect_word reals+16, 0xbe800000
	li $t0, 0X1f
	expect $t0, 31
	li $t0, +5
	expect $t0, 5
	li $t0, 0b101
	expect $t0, 5
	li $t0, '\0'
	expect $t0, 0
	finish
