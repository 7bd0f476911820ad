# Seeded streams give the numbers of java.util.Random, each by itself.
# test: exit 42
	.include "expect.inc"
main: li $a0, 1
	li $a1, 42
	system 40
	li $a0, 2
	system 40
	li $a0, 1
	system 43
	expect_bits $f0, 0x3f3a419d
	li $a0, 2
	system 44
	expect_bits $f1, 0x3fe74833
	finish
