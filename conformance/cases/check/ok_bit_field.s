# One field of a word that was never written is set and tested.
main:   addiu $sp, $sp, -8
        lw    $t0, 0($sp)
        li    $t1, 5
        ins   $t0, $t1, 4, 3
        sw    $t0, 4($sp)
        lbu   $t2, 4($sp)
        srl   $t2, $t2, 4
        andi  $a0, $t2, 7
        li    $v0, 1
        syscall
        addiu $sp, $sp, 8
        jr    $ra
