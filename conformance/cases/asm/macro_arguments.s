# A parameter may start with a dollar, and an argument may name a macro.
# test: exit 42
	.include "expect.inc"
	.macro increment ($register)
	addiu $register, $register, 1
	.end_macro
	.macro times (%count, %body, %register)
	li $t9, %count
again: %body (%register)
	addiu $t9, $t9, -1
	bnez $t9, again
	.end_macro
	.eqv TOTAL, $t0
	.eqv TOTAL $t0
main: li TOTAL, 0
	times 3, increment, TOTAL
	times (4 increment TOTAL)
	expect TOTAL, 7
	finish
