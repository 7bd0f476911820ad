# The 16 bytes at $sp are the function's own, and the next word is its caller's.
# test: call keep(1) = 1
keep:   sw    $a0, 12($sp)
        sw    $a0, 16($sp)          # test: violation frame-overwrite
        move  $v0, $a0
        jr    $ra
