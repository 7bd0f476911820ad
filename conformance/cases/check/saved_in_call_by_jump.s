# A function that is called by hand is judged like any other.
main:   la    $ra, back
        j     seven
back:   li    $v0, 10
        syscall

seven:  li    $s0, 7
        jr    $ra                   # test: violation callee-saved
