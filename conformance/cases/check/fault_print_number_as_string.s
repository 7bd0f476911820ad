main:   li    $a0, 42
        li    $v0, 4
        syscall                     # test: fault unmapped
