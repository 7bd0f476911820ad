# Correct: in COOL's convention the callee pops the argument, and $gp and $s7 move with the heap.
# test: flags --convention cool
# test: exit 42
main:   addiu $sp, $sp, -4
        sw    $ra, 4($sp)
        li    $a0, 21
        sw    $a0, 0($sp)
        addiu $sp, $sp, -4
        jal   twice
        li    $v0, 17
        syscall

twice:  lw    $a0, 4($sp)
        addu  $a0, $a0, $a0
        addiu $gp, $gp, 16
        li    $s7, 0
        addiu $sp, $sp, 4
        jr    $ra
