# The function that was called answers for the one that it jumps to.
main:   jal   first
        li    $v0, 10
        syscall

first:  li    $s3, 7
        j     second

second: jr    $ra                   # test: violation callee-saved
