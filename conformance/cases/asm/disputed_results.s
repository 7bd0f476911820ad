# Where SPIM and MARS disagree, or both are wrong.
# test: flags --check off
# test: exit 42
	.include "expect.inc"
	.data
	.align 3
cell: .word 1, 0, 0x40000000
pair: .word 8, 9
reals: .float 2.7, 2.5, -2.7, 1e20
	.text
main: li $t0, -1
	bgezal $t0, wrong
linked: la $t1, linked
	tne $t1, $ra
	ble $t0, 0x7fffffff, taken
wrong: break
taken: ll $t0, cell
	li $t0, 5
	sc $t0, cell
	expect $t0, 1
	expect_word cell, 5
	l.s $f0, reals
	c.eq.s 3, $f0, $f0
	bc1f 3, wrong
	cvt.w.s $f2, $f0
	expect_bits $f2, 2
	l.s $f0, reals+4
	round.w.s $f2, $f0
	expect_bits $f2, 2
	l.s $f0, reals+8
	round.w.s $f2, $f0
	expect_bits $f2, -3
	l.s $f0, reals+12
	trunc.w.s $f2, $f0
	expect_bits $f2, 0x80000000
	l.d $f4, cell+4
	expect_bits $f5, 0x40000000
	l.d $f7, pair
	expect_bits $f7, 8
	expect_bits $f8, 9
	li $ra, 6
	sd $ra, pair
	expect_word pair, 6
	expect_word pair+4, 0
	sw $ra, pair+4
	ld $ra, pair
	expect $zero, 0
	finish
