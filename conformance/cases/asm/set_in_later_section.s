# A name may be set to a label whose section has not begun.
answer = table + 4
        .text
main:   lw $a0, answer
        li $v0, 1
        syscall
        li $v0, 10
        syscall

        .data
table:  .word 7, 42
