# test: flags --strict
main:   addiu $sp, $sp, -4
        jal   f                     # test: violation stack-alignment
        li    $v0, 10
        syscall

f:      jr    $ra
