# A loop that keeps its counter in a register which the callee leaves alone.
main:   li    $t0, 0
loop:   move  $a0, $t0
        jal   twice
        addiu $t0, $t0, 1
        j     loop
twice:  addu  $v0, $a0, $a0
        jr    $ra
