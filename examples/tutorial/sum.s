# test: call sum([5, 6, 7], 3) = 18
# test: call sum([], 0) = 0

        .data
table:  .word 10, 20, 12

        .text
main:   la    $a0, table
        li    $a1, 3
        jal   sum               # $v0 = sum(table, 3)
        move  $a0, $v0
        li    $v0, 1            # print_int
        syscall
        li    $a0, '\n'
        li    $v0, 11           # print_char
        syscall
        li    $v0, 10           # exit
        syscall

# Returns the sum of the $a1 words at address $a0.
sum:    li    $v0, 0
loop:   beqz  $a1, done
        lw    $t0, 0($a0)       # load the next word
        add   $v0, $v0, $t0
        addi  $a0, $a0, 4       # a word takes 4 bytes
        addi  $a1, $a1, -1
        j     loop
done:   jr    $ra
