# $ra is saved in one slot and loaded from another.
main:   jal   outer
        li    $v0, 10
        syscall

outer:  addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        la    $t0, main
        sw    $t0, 0($sp)
        jal   inner
        lw    $ra, 0($sp)
        addiu $sp, $sp, 8
        jr    $ra                   # test: violation return-address

inner:  jr    $ra
