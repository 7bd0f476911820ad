# The callee owns 16 bytes, and the frame has 8.
# test: flags --strict
# test: with strict_callee.s
        .globl main
main:   addiu $sp, $sp, -8
        jal   idle                  # test: violation home-area
        li    $v0, 10
        syscall
