# The buffer has 4 bytes, and the system call is told of 80.
        .data
name:   .space 4
count:  .word 0
        .text
main:   la    $a0, name
        li    $a1, 80
        li    $v0, 8
        syscall                     # test: violation overrun
        li    $v0, 10
        syscall
