# Correct: an indirect tail call lands on a function that lies just after a call that never returns.
# test: exit 3
        .data
hook:   .word three
cases:  .word only
        .text
main:   addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        jal   relay
        lw    $t0, cases
        jr    $t0
only:   move  $a0, $v0
        li    $v0, 17
        syscall

relay:  lw    $t9, hook
        jr    $t9

fail:   jal   stop
three:  li    $v0, 3
        jr    $ra

stop:   break
