# Every trip reads a register that the call has changed.
main:   li    $t0, 0
loop:   jal   leaf
        addiu $t0, $t0, 1
        j     loop
leaf:   li    $t0, 5
        jr    $ra
