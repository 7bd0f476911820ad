# A stale register may be stored, as a caller that saves all its temporaries does.
main:   addiu $sp, $sp, -8
        li    $t0, 1
        jal   change
        sw    $t0, 0($sp)
        jal   change
        lw    $t0, 0($sp)
        li    $v0, 10
        syscall

change: li    $t0, 2
        jr    $ra
