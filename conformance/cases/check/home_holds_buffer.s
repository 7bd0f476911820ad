# A variable that is passed by address lies in the words of the callee.
# test: flags --strict
# test: with strict_callee.s
        .globl main
main:   addiu $sp, $sp, -24
        sw    $zero, 0($sp)
        move  $a0, $sp
        jal   peek                  # test: violation home-area
        li    $v0, 10
        syscall
