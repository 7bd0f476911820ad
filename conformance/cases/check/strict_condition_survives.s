# A call may change the floating-point conditions too.
# test: flags --strict
# test: with strict_callee.s
        .globl main
main:   addiu $sp, $sp, -16
        mtc1  $zero, $f20
        c.eq.s $f20, $f20
        jal   idle
        bc1t  done                  # test: violation clobbered-read
done:
        li    $v0, 10
        syscall
