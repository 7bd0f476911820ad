# The MARS dialect takes MARS's side.
# test: flags --dialect mars --check off
# test: exit 42
	.include "expect.inc"
	.data
huge: .float 1e20
	.text
	l.s $f0, huge
	cvt.w.s $f2, $f0
	expect_bits $f2, 0x7fffffff
	expect $a0, 0
	expect $a1, 0
	mfc0 $t0, $12
	expect $t0, 0xff11
	finish
