# Correct: a program with COOL's labels follows COOL's convention, whose collector moves the object in $s0.
        .data
class_nameTab:
Main_protObj:
old:    .word 0
new:    .word 0
        .text
__start:
        la    $s0, old
        sw    $s0, 0($sp)
        addiu $sp, $sp, -4
        jal   Main.main
        li    $v0, 10
        syscall

Main.main:
        addiu $sp, $sp, -4
        sw    $ra, 4($sp)
        jal   _GenGC_Collect
        lw    $ra, 4($sp)
        addiu $sp, $sp, 8
        jr    $ra

_GenGC_Collect:
        la    $s0, new
        jr    $ra
