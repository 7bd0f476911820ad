# Correct: the line fits its buffer exactly, and one label's string may take several directives.
        .data
name:   .space 5
hello:  .ascii "Hello, "
        .asciiz "dear "
        .text
main:   la    $a0, name
        li    $a1, 80
        li    $v0, 8
        syscall
        la    $a0, hello
        li    $v0, 4
        syscall
        la    $a0, name
        syscall
        li    $v0, 10
        syscall
