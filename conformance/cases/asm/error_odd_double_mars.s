# test: flags --dialect mars
	l.d $f1, ($sp) # test: error
