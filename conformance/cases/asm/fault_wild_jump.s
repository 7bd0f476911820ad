# A jump to nowhere stops the program at the jump.
main: li $t0, 0x100
	jr $t0 # test: fault unmapped
