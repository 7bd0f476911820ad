main:   li    $v0, 99
        syscall                     # test: fault bad-syscall
