# A function whose last instruction is a call that never returns lies just before the one that the jump goes back to.
        .data
buffer: .space 8
        .text
        .globl main
main:   addiu $sp, $sp, -8
        sw    $ra, 0($sp)
        jal   search
        lw    $ra, 0($sp)
        addiu $sp, $sp, 8
        li    $v0, 0
        jr    $ra

leave:  addiu $sp, $sp, -8
        sw    $ra, 0($sp)
        jal   go_back

search: addiu $sp, $sp, -8
        sw    $ra, 0($sp)
        jal   remember
        bnez  $v0, found
        jal   leave
found:  lw    $ra, 0($sp)
        addiu $sp, $sp, 8
        jr    $ra

remember:
        sw    $ra, buffer
        sw    $sp, buffer + 4
        li    $v0, 0
        jr    $ra

go_back:
        lw    $ra, buffer
        lw    $sp, buffer + 4
        li    $v0, 1
        jr    $ra
