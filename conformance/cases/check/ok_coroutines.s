# Correct: two coroutines. The worker hands `main` a 1 each time that it runs.
# test: call main() = 300
main:   addiu $sp, $sp, -264
        sw    $ra, 260($sp)
        sw    $s0, 256($sp)
        la    $t0, worker           # the new stack lies inside this frame
        sw    $t0, 244($sp)
        sw    $zero, 240($sp)
        addiu $t0, $sp, 240
        sw    $t0, other
        li    $s0, 0
sum:    jal   yield
        addu  $s0, $s0, $v0
        blt   $s0, 300, sum
        move  $v0, $s0
        lw    $s0, 256($sp)
        lw    $ra, 260($sp)
        addiu $sp, $sp, 264
        jr    $ra

worker: li    $s0, 0
count:  jal   step
        j     count

step:   addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        addiu $t0, $s0, 1
        move  $v0, $t0
        jal   yield
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra

# Both sides switch from this one call, so only $sp tells whose call returns.
yield:  addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        lw    $a0, other
        jal   switch
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra

switch: addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        sw    $s0, 0($sp)
        sw    $sp, other
        move  $sp, $a0
        lw    $s0, 0($sp)
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra

        .data
other:  .word 0
