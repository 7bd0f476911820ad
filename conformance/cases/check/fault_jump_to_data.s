        .data
table:  .word first
        .text
main:   la    $t0, table
        jr    $t0                   # test: fault unmapped
first:  jr    $ra
