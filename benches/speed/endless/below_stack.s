# Every trip loads a word that it has just popped.
main:   li    $t0, 0
loop:   addiu $sp, $sp, -4
        sw    $t0, 0($sp)
        addiu $sp, $sp, 4
        lw    $t0, -4($sp)
        addiu $t0, $t0, 1
        j     loop
