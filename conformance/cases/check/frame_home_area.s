# The callee stores its argument in the 16 bytes that o32 gives it, where the caller has saved $ra.
main:   addiu $sp, $sp, -8
        sw    $ra, 0($sp)
        li    $a0, 1
        jal   keep
        lw    $ra, 0($sp)
        addiu $sp, $sp, 8
        jr    $ra

keep:   sw    $a0, 0($sp)           # test: violation frame-overwrite
        jr    $ra
