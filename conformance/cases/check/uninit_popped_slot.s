# What an earlier frame left in a slot is not a value.
main:   jal   leaves
        jal   finds
        li    $v0, 10
        syscall

leaves: addiu $sp, $sp, -8
        sw    $zero, 0($sp)
        addiu $sp, $sp, 8
        jr    $ra

finds:  addiu $sp, $sp, -8
        lw    $t0, 0($sp)
        bnez  $t0, done             # test: violation uninitialized
done:   addiu $sp, $sp, 8
        jr    $ra
