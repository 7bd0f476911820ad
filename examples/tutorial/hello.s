        .data
text:   .asciiz "Hello, MIPS!\n"

        .text
main:   la    $a0, text         # the argument: where the string is
        li    $v0, 4            # call 4 is print_string
        syscall
        li    $v0, 10           # call 10 is exit
        syscall
