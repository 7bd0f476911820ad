        .data
        .globl  calls
calls:  .word   0

        .text
        .globl  take_errno, log, putchar, rand
take_errno:
        addiu   $sp, $sp, -24
        sw      $ra, 20($sp)
        jal     __errno_location
        lw      $v0, 0($v0)
        lw      $ra, 20($sp)
        addiu   $sp, $sp, 24
        jr      $ra

log:
putchar:
        lw      $v0, calls
        addiu   $v0, $v0, 1
        sw      $v0, calls
        jr      $ra

rand:   j       notice
