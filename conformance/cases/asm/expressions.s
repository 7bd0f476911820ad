# Constants may be used before they are set, and expressions go anywhere.
# test: exit 42
	.include "expect.inc"
	.data
table: .word 10, 20, 30, 40
end:
second: .word table+4
length: .word end-table, (end - table) / WORD
ahead: .word after - before
before: .space COUNT * (WORD + 1)
after:
	.text
main: li $t0, COUNT * WORD - 1
	expect $t0, 11
	li $t0, (1 << 4 | 3) % 5 + ~0
	expect $t0, 3
	lw $t0, end - 4
	expect $t0, 40
	lw $t0, end-8
	expect $t0, 30
	lw $t0, table + WORD
	expect $t0, 20
	lw $t1, second
	lw $t0, WORD*2($t1)
	expect $t0, 40
	expect_word length, 16
	expect_word length+4, 4
	expect_word ahead, 15
	li $t0, LARGE
	expect $t0, 0x12345678
	finish
COUNT = 3
	.equ WORD, 4
	.set LARGE, 0x12345678
