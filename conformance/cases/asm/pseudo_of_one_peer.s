# Forms that only MARS has, then those that only SPIM has.
# test: flags --check off
# test: exit 42
	.include "expect.inc"
main: li $t0, 10
	subi $t1, $t0, 3
	expect $t1, 7
	subiu $t1, $t0, 100000
	expect $t1, -99990
	mulu $t1, $t0, $t0
	expect $t1, 100
	li.s $f0, 1.5
	expect_bits $f0, 0x3fc00000
	li.d $f2, -2.0
	mfc1.d $t2, $f2
	expect $t3, 0xc0000000
	mtc1.d $t2, $f4
	c.ueq.d $f2, $f4
	bc1f wrong
	cfc1 $t1, $31
	expect $t1, 0x00800000
	addi $t0, 5
	sub $t0, 3
	expect $t0, 12
	slt $t1, $t0, 13
	expect $t1, 1
	nor $t1, $t0, 3
	expect $t1, -16
	and $t1, $t0, -8
	expect $t1, 8
	sll $t1, $t1, $t1
	expect $t1, 2048
	bnel $t0, $t0, wrong
	li $t0, 0
	bal called
back: finish
called: la $t0, back
	tne $t0, $ra
	jr $ra
wrong: break
