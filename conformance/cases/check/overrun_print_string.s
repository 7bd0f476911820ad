# `.ascii` adds no zero byte.
        .data
hello:  .ascii "Hello"
bye:    .asciiz "Goodbye"
        .text
main:   la    $a0, hello
        li    $v0, 4
        syscall                     # test: violation overrun
        li    $v0, 10
        syscall
