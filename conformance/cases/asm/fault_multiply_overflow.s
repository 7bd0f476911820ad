# `mulo` checks its product.
main: li $t0, 65536
	mulo $t1, $t0, 32767
	mulo $t1, $t0, 32768 # test: fault overflow
