main:   jal   f
        li    $v0, 10
        syscall

f:      addiu $sp, $sp, -8
        addiu $sp, $sp, 12
        jr    $ra                   # test: violation stack-pointer
