        .text
        .globl  sum_below
sum_below:
        addiu   $a0, $a0, -1
        j       sum_to
