# A loop over an array whose end is never met.
        .data
array:  .space 4096
        .text
main:   li    $t0, 0
        li    $v0, 0
loop:   andi  $t1, $t0, 0xffc
        lw    $t2, array($t1)
        addu  $v0, $v0, $t2
        sw    $t0, array($t1)
        addiu $t0, $t0, 4
        bne   $t0, -1, loop
