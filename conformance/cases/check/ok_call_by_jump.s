# Correct: calls made by hand. `la $ra` sets the return point, and any jump or branch then calls.
# test: exit 64
main:   addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        li    $a0, 5
        la    $ra, first
        j     sum                   # 15
first:  move  $a0, $v0
        la    $t0, twice
        la    $ra, second
        jr    $t0                   # 30
second: move  $a0, $v0
        la    $ra, third
        beqz  $a0, sum              # not taken
        bnez  $a0, twice            # 60
third:  move  $a0, $v0
again:  addiu $a0, $a0, 2
        bge   $a0, 64, done
        la    $ra, again            # the return point need not follow the jump
        j     nothing
done:   la    $ra, leave
        j     between               # the callee may lie before the return point
between:
        jr    $ra
leave:  li    $v0, 17
        syscall

sum:    li    $v0, 0
        beqz  $a0, back
        addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        sw    $a0, 0($sp)
        addiu $a0, $a0, -1
        la    $ra, added
        j     sum
added:  lw    $a0, 0($sp)
        addu  $v0, $v0, $a0
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
back:   jr    $ra

twice:  addu  $v0, $a0, $a0
nothing:
        jr    $ra
