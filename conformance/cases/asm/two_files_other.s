# The second file of two_files.s.
	.data
private: .word 2
	.globl public
public: .word 3
	.text
	.globl other
other: lw $v0, private
	jr $ra
