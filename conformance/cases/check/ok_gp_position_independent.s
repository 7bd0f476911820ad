# Correct: in position-independent code it is the caller that restores $gp.
        .module fp=32
        .abicalls
        .set  noreorder
        .globl main
main:   .cpload $t9
        addiu $sp, $sp, -32
        sw    $ra, 28($sp)
        sw    $gp, 16($sp)
        bal   leaf
        nop
        lw    $gp, 16($sp)
        lw    $ra, 28($sp)
        li    $v0, 0
        jr    $ra
        addiu $sp, $sp, 32

leaf:   jr    $ra
        li    $gp, 5
