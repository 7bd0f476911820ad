# Correct: a function may use $gp if it gives it back.
main:   jal   draw
        li    $v0, 10
        syscall

draw:   move  $t0, $gp
        addiu $gp, $gp, 4
        move  $gp, $t0
        jr    $ra
