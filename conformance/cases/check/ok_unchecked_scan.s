# A collector may read the whole stack, written or not.
main:   addiu $sp, $sp, -16
        sw    $ra, 12($sp)
        jal   scan
        lw    $ra, 12($sp)
        addiu $sp, $sp, 16
        jr    $ra

scan:   #@ unchecked
        lw    $t0, 0($sp)
        beqz  $t0, none
        lw    $t0, -8($sp)
none:   jr    $ra
