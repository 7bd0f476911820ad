# Many people store first and move $sp afterwards.
main:   sw    $ra, -4($sp)
        addiu $sp, $sp, -8
        jal   leaf
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra

leaf:   jr    $ra
