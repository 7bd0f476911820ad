# Prints 3*3 + 4*4. The answer is right, and yet `square_sum` breaks the convention.
main:
        addiu $sp, $sp, -8
        sw    $ra, 4($sp)
        li    $a0, 3
        li    $a1, 4
        jal   square_sum
        move  $a0, $v0
        li    $v0, 1            # print_int
        syscall
        li    $a0, '\n'
        li    $v0, 11           # print_char
        syscall
        li    $v0, 10           # exit
        syscall

square_sum:
        addiu $sp, $sp, -8
        sw    $s0, 0($sp)
        mul   $s0, $a0, $a0
        mul   $v0, $a1, $a1
        addu  $v0, $v0, $s0
        lw    $s0, 0($sp)
        addiu $sp, $sp, 4
        jr    $ra               # test: violation stack-pointer
