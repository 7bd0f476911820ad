# Every trip returns with a callee-saved register changed.
main:   li    $s0, 0
loop:   jal   leaf
        j     loop
leaf:   addiu $s0, $s0, 1
        jr    $ra
