main:   move  $t0, $ra
        bal   here
here:   move  $t1, $ra
        jr    $t0
