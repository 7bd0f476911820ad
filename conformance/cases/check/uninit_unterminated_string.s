# Four letters fill the word, and nothing says where the string ends.
main:   addiu $sp, $sp, -8
        li    $t0, 0x7370696d
        sw    $t0, 0($sp)
        move  $a0, $sp
        li    $v0, 4
        syscall                     # test: violation uninitialized
        li    $v0, 10
        syscall
