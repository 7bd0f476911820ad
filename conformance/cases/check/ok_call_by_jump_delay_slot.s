# Correct: the second half of the return point is set in the delay slot of the jump that calls.
# test: exit 7
        .set  noreorder
        .globl __start
__start:
        lui   $ra, %hi(back)
        j     seven
        addiu $ra, $ra, %lo(back)
back:   la    $ra, last
        j     seven
        nop
        break
last:   move  $a0, $v0
        li    $v0, 4001
        syscall

seven:  jr    $ra
        li    $v0, 7
