# Outside SPIM's style, o32 wants a multiple of 8.
        .set  noreorder
__start:
        addiu $sp, $sp, -20
        jal   f                     # test: violation stack-alignment
        nop
        li    $v0, 10
        syscall

f:      jr    $ra
        nop
