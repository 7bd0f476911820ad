# test: flags --dialect spim
# SPIM runs a program up to the first instruction that names an undefined label.
main:	li $t0, 1
	bnez $t0, nowhere # test: fault bad-instruction
