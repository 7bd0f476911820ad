# The frame is large enough, but $ra is saved in the words of the callee.
# test: flags --strict
# test: with strict_callee.s
        .globl main
main:   addiu $sp, $sp, -24
        sw    $ra, 12($sp)
        jal   idle                  # test: violation home-area
        li    $v0, 10
        syscall
