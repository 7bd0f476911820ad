# Segments resume where they left off, in the middle of a function too, or at a given address.
# test: exit 42
	.include "expect.inc"
main: la $t0, first
	.data
first: .word 1
	.text
	expect $t0, 0x10010000
	.rdata
second: .word 2
	.data 0x10018000
placed: .word 3
	.kdata
kernel: .word 4
	.text
	expect_distance first, second, 4
	la $t0, placed
	expect $t0, 0x10018000
	expect_word placed, 3
	la $t0, kernel
	expect $t0, 0x90000000
	j far
	.text 0x00500000
far: la $t0, far
	expect $t0, 0x00500000
	finish
