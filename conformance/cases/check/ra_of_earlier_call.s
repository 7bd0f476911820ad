# `second` loads a $ra that it never saved, and finds the one that `first` left. That is no longjmp: $sp is its own.
        .data
slot:   .word 0
        .text
main:   jal   first
        jal   second
        li    $v0, 10
        syscall

first:  sw    $ra, slot
        jr    $ra

second: lw    $ra, slot
        jr    $ra                   # test: violation return-address
