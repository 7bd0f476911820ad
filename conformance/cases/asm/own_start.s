# A program that has `__start` begins there, with no stub before it.
# test: exit 42
	.include "expect.inc"
main: break
	.globl __start
__start: la $t0, main
	expect $t0, 0x00400000
	finish
