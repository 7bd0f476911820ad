        .data
table:  .word 1, 2, 3
        .text
main:   sll   $t1, $t0, 2
        lw    $a0, table($t1)       # test: violation uninitialized
        li    $v0, 10
        syscall
