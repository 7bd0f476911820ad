main:   li    $t0, 3
        teqi  $t0, 3                # test: fault trap
