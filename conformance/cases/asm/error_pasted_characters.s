# What a word processor makes of quotes, minus signs and spaces.
	.data
	.asciiz “text” # test: error
	.text
main: li $t0, –1 # test: error
	li $t0, 1 # test: error
