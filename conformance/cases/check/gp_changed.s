main:   jal   draw
        li    $v0, 10
        syscall

draw:   sw    $zero, 0($gp)
        addiu $gp, $gp, 4
        jr    $ra                   # test: violation global-pointer
