# mipsy's pseudo-instructions need no flag, and pass every check. `end` may still be a label.
LIMIT = 10
main:	begin
	push $ra
	push $s0
	li $s0, 23
	div $s0, LIMIT
	mfhi $t0
	dbg_print_int $t0
	dbg_print_char ' '
	sub $t0, LIMIT, $s0
	incr $t0
	dbg_print_int $t0
	dbg_print_char ' '
	mod $t0, $s0, 0o10
	decr $t0
	copy $t1, $t0
	bgt 7, $t1, end
	break
end:	dbg_print_int $t1
	dbg_print_str last
	pop $s0
	pop $ra
	end
	jr $ra
	.data
last:	.asciiz "!\n"
