# SPIM's start-up code leaves a number in $v0, which must not pass for the result.
main:   jal   answer
        move  $a0, $v0
        li    $v0, 1
        syscall                 # test: violation uninitialized
        li    $v0, 10
        syscall

answer: li    $t0, 42
        jr    $ra
