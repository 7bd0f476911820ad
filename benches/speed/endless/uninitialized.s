# Every trip adds to a register that was never set, and branches on a word that was never written.
main:   addiu $sp, $sp, -8
loop:   addiu $t0, $t0, 1
        lw    $t1, 0($sp)
        slti  $t2, $t1, 10
        bnez  $t2, loop
        j     loop
