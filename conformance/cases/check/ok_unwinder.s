# Correct: an unwinder reaches a handler as gcc's does, by adding a variable to $sp before its `jr $ra`.
# test: exit 9
main:   addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        jal   try
        move  $a0, $v0
        li    $v0, 17
        syscall

try:    addiu $sp, $sp, -16
        sw    $ra, 12($sp)
        la    $a0, handler
        jal   deeper
        li    $v0, 0
leave:  lw    $ra, 12($sp)
        addiu $sp, $sp, 16
        jr    $ra
handler:
        li    $v0, 9
        j     leave

deeper: addiu $sp, $sp, -24
        li    $a1, 24
        jal   unwind

unwind: move  $ra, $a0
        addu  $sp, $sp, $a1
        jr    $ra
