# Instructions of MIPS32 release 2, which neither SPIM nor MARS runs.
# test: exit 42
	.include "expect.inc"
main: li $t0, 0x12345680
	seb $t1, $t0
	expect $t1, -128
	rotr $t1, $t0, 8
	expect $t1, 0x80123456
	ext $t1, $t0, 8, 12
	expect $t1, 0x456
	ins $t1, $t0, 16, 8
	expect $t1, 0x800456
	wsbh $t1, $t0
	expect $t1, 0x34128056
	finish
