# For cases that check themselves. A wrong value is a trap at the line that expected it.
	.macro expect (%register, %value)
	li $k1, %value
	tne %register, $k1
	.end_macro

	.macro expect_word (%address, %value)
	lw $k0, %address
	expect $k0, %value
	.end_macro

	.macro expect_byte (%address, %value)
	lbu $k0, %address
	expect $k0, %value
	.end_macro

	.macro expect_bits (%float_register, %value)
	mfc1 $k0, %float_register
	expect $k0, %value
	.end_macro

	.macro expect_distance (%from, %to, %bytes)
	la $k0, %to
	la $k1, %from
	subu $k0, $k0, $k1
	expect $k0, %bytes
	.end_macro

	.macro system (%number)
	li $v0, %number
	syscall
	.end_macro

# A status other than 0 shows that the case reached its end.
	.macro finish
	li $a0, 42
	system 17
	.end_macro
