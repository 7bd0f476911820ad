# How many instructions a pseudo-instruction takes.
# test: exit 42
	.include "expect.inc"
main: expect_distance a, b, 4
	expect_distance b, c, 4
	expect_distance c, d, 8
	expect_distance d, e, 4
	expect_distance e, f, 8
	expect_distance f, g, 8
	expect_distance g, h, 16
	finish
a: li $t0, -1
b: li $t0, 65536
c: bgt $t0, 5, a
d: subu $t0, $t0, 4
e: seq $t0, $t1, $t2
f: blt $t0, $t1, a
g: div $t0, $t1, $t2
h: nop
