# A callee that pushes and pops one word at a time.
main:   li    $s0, 0
loop:   move  $a0, $s0
        jal   outer
        addiu $s0, $s0, 1
        j     loop
outer:  addi  $sp, $sp, -4
        sw    $ra, 0($sp)
        addi  $sp, $sp, -4
        sw    $s1, 0($sp)
        move  $s1, $a0
        jal   inner
        addu  $v0, $v0, $s1
        lw    $s1, 0($sp)
        addi  $sp, $sp, 4
        lw    $ra, 0($sp)
        addi  $sp, $sp, 4
        jr    $ra
inner:  sll   $v0, $a0, 1
        jr    $ra
