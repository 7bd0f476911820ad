# In the MARS dialect, a pseudo-instruction takes as many instructions as in MARS.
# test: flags --dialect mars
# test: exit 42
	.include "expect.inc"
	expect_distance one, two, 8
	expect_distance two, three, 12
	expect_distance three, four, 12
	expect_distance four, five, 12
	expect_distance five, six, 12
	expect_distance six, seven, 8
	expect_distance seven, eight, 4
	expect_distance eight, nine, 16
	finish
one: li $t0, 65536
two: bgt $t0, 5, one
three: subu $t0, $t0, 4
four: seq $t0, $t1, $t2
five: l.d $f0, 8($sp)
six: la $t0, 0($t1)
seven: la $t0, ($t1)
eight: ulw $t0, 1($t1)
nine: nop
