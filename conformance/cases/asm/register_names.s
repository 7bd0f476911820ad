# Other names of registers, floating-point registers by number, and $at without `.set noat`.
# test: flags --check off
# test: exit 42
	.include "expect.inc"
main: li $s8, 3
	expect $fp, 3
	li $kt0, 4
	expect $26, 4
	li $8, 5
	mtc1 $t0, $2
	expect_bits $f2, 5
	li $at, 6
	expect $1, 6
	finish
