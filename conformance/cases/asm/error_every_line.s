# All of a file's errors come at once, and nothing runs.
main: li $v0, 10
	syscall
	addd $t0, $t1, $t2 # test: error
	add $T0, $t1, $t2 # test: error
	add $r8, $t1, $t2 # test: error
	li $t0, 0x100000000 # test: error
	nop // not a comment # test: error
main: nop # test: error
	.word 1.5 # test: error
