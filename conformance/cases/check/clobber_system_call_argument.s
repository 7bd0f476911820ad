main:   li    $a0, 42
        jal   newline
        li    $v0, 1
        syscall                     # test: violation clobbered-read
        li    $v0, 10
        syscall

newline:
        li    $a0, 10
        li    $v0, 11
        syscall
        jr    $ra
