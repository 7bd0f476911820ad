# A function in another file may change $t0, even if today it does not.
# test: flags --strict
# test: with strict_callee.s
        .globl main
main:   addiu $sp, $sp, -16
        li    $t0, 1
        jal   idle
        addiu $t0, $t0, 1           # test: violation clobbered-read
        li    $v0, 10
        syscall
