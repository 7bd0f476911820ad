# A function that a longjmp has come back to is still judged when it returns.
        .data
buffer: .word 0, 0
        .text
main:   jal   catch
        li    $v0, 10
        syscall

catch:  addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        jal   mark
        bnez  $v0, caught
        jal   throw
caught: li    $s1, 1
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra                   # test: violation callee-saved

mark:   sw    $ra, buffer
        sw    $sp, buffer + 4
        li    $v0, 0
        jr    $ra

throw:  lw    $ra, buffer
        lw    $sp, buffer + 4
        li    $v0, 1
        jr    $ra
