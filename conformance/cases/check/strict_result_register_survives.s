# $v1 is no result of a callee that has not written it.
# test: flags --strict
# test: with strict_callee.s
        .globl main
main:   addiu $sp, $sp, -16
        li    $v1, 1
        jal   one
        addiu $v0, $v0, 1
        addiu $v1, $v1, 1           # test: violation clobbered-read
        li    $v0, 10
        syscall
