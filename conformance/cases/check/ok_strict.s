# Correct: within one file a caller may know better, and between calls the home area is its own.
# test: flags --strict
# test: with strict_callee.s
        .globl main
near:   jr    $ra

main:   addiu $sp, $sp, -8
        sw    $ra, 0($sp)
        li    $t0, 1
        jal   near
        addiu $sp, $sp, -24
        sw    $t0, 16($sp)
        sw    $t0, 0($sp)
        lw    $a0, 0($sp)
        jal   one
        sw    $v0, 0($sp)
        lw    $t0, 16($sp)
        lw    $t1, 0($sp)
        bne   $t0, $t1, main
        li    $v0, 10
        syscall
