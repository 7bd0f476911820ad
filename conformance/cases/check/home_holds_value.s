# A temporary waits out the call in the words of the callee.
# test: flags --strict
# test: with strict_callee.s
        .globl main
main:   addiu $sp, $sp, -24
        li    $t0, 1
        sw    $t0, 4($sp)
        jal   idle                  # test: violation home-area
        lw    $t0, 4($sp)
        li    $v0, 10
        syscall
