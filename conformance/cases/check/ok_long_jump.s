# A `jr` to the return point of a finished call unwinds to it, as `longjmp` does.
        .data
buffer: .word 0, 0
        .text
main:   addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        jal   mark
        bnez  $v0, caught
        jal   middle
caught: move  $a0, $v0
        li    $v0, 1
        syscall
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra

mark:   sw    $ra, buffer
        sw    $sp, buffer + 4
        li    $v0, 0
        jr    $ra

middle: addiu $sp, $sp, -16
        jal   throw

throw:  lw    $ra, buffer
        lw    $sp, buffer + 4
        li    $v0, 7
        jr    $ra
