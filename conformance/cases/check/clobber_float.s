main:   li.s  $f4, 2.0
        jal   half
        add.s $f12, $f4, $f0        # test: violation clobbered-read
        li    $v0, 10
        syscall

half:   li.s  $f4, 0.5
        mov.s $f0, $f4
        jr    $ra
