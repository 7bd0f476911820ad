	.macro forever
	forever # test: error
	.end_macro
main: forever
