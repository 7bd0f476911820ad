# A return is judged after its delay slot.
        .set  noreorder
__start:
        jal   f
        nop
        li    $v0, 10
        syscall

f:      jr    $ra                   # test: violation callee-saved
        addiu $s0, $s0, 1
