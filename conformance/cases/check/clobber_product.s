main:   li    $t0, 6
        mult  $t0, $t0
        jal   tens
        mflo  $a0                   # test: violation clobbered-read
        li    $v0, 10
        syscall

tens:   li    $v0, 10
        mult  $v0, $v0
        jr    $ra
