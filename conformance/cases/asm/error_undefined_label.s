# An undefined label is an error even where it is never reached.
main: jr $ra
	j nowhere # test: error
