# Taking $sp back from $fp is no switch of stacks, so the wrong $ra is still seen.
main:   jal   f
        nop
done:   li    $v0, 10
        syscall

f:      sw    $ra, -4($sp)
        sw    $fp, -8($sp)
        move  $fp, $sp
        addiu $sp, $sp, -16
        la    $t0, done
        sw    $t0, -12($fp)
        lw    $ra, -12($fp)
        move  $t0, $fp
        lw    $fp, -8($fp)
        move  $sp, $t0
        jr    $ra                   # test: violation return-address
