	.eqv SIZE 4
	.eqv SIZE 8 # test: error
	.macro add (%a) # test: error
	.end_macro
main: later # test: error
	.macro later
	.end_macro
