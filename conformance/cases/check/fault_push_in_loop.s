main:   addiu $sp, $sp, -4096
        sw    $zero, 0($sp)         # test: fault stack-overflow
        j     main
