	.data
	.space 2147483648 # test: error
