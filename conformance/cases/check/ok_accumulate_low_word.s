# `madd` reads HI, which the call has changed, but the low word of the sum does not depend on it.
main:   li    $s0, 3
        mult  $s0, $s0
        jal   large_product
        mtlo  $s0
        madd  $s0, $s0
        mflo  $a0
        li    $v0, 1
        syscall
        li    $v0, 10
        syscall

large_product:
        lui   $v0, 0x4000
        mult  $v0, $v0
        jr    $ra
