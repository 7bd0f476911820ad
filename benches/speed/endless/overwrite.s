# Every trip stores over a register that the caller has saved.
main:   li    $s0, 0
loop:   jal   outer
        j     loop
outer:  addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        sw    $s0, 0($sp)
        jal   inner
        lw    $s0, 0($sp)
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra
inner:  sw    $zero, 0($sp)
        jr    $ra
