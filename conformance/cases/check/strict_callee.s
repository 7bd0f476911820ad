# The other file of the `strict_` and `home_` cases. These functions do less than o32 allows them.
        .globl idle
        .globl one
        .globl peek
idle:   jr    $ra

one:    li    $v0, 1
        jr    $ra

peek:   lw    $t0, 0($a0)
        beqz  $t0, idle
        jr    $ra
