# The buffer has 8 bytes, and the system call is told of 80.
main:   addiu $sp, $sp, -16
        sw    $ra, 8($sp)
        move  $a0, $sp
        li    $a1, 80
        li    $v0, 8
        syscall                     # test: violation frame-overwrite
        lw    $ra, 8($sp)
        addiu $sp, $sp, 16
        jr    $ra
