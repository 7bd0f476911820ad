# read_float and read_double each take a line, and give 0 at the end of the input.
# test: exit 42
	.include "expect.inc"
main: system 6
	expect_bits $f0, 0x3fc00000
	system 7
	expect_bits $f1, 0xc0590000
	system 6
	expect_bits $f0, 0
	finish
