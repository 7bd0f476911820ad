# An exception handler is no call, and follows no convention.
main:   jal   risky
        li    $v0, 10
        syscall

risky:  addiu $sp, $sp, -8
        lw    $t0, 1($sp)
        addiu $sp, $sp, 8
        jr    $ra

        .ktext 0x80000180
        mfc0  $k0, $14
        addiu $k0, $k0, 4
        mtc0  $k0, $14
        lw    $k1, -4($sp)
        eret
