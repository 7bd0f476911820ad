main:   li    $t0, 7
        li    $t1, 0
        div   $t2, $t0, $t1         # test: fault divide-by-zero
