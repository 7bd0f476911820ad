# In MARS a number that cannot be octal is decimal, leading zero or not. Expected output from MARS.
# test: flags --dialect mars
        .data
month:  .word 09
        .text
main:   lw $a0, month
        addi $a0, $a0, 018
        li $v0, 1
        syscall
        li $v0, 10
        syscall
