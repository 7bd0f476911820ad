# As COOL's runtime has it: `__start`, `name=value`, and a handler where MIPS I had it.
# test: flags --check off
status=42
	.ktext 0x80000080
	li $a0, status
	li $v0, 17
	syscall
	.text
	.globl __start
__start: lw $t0, 1($zero) # test: exit 42
