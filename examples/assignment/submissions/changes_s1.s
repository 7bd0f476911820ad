        .data
numbers: .space 400
label:  .asciiz "Sum: "

        .text
main:   li    $v0, 5
        syscall
        move  $s0, $v0              # the count
        la    $t0, numbers
        move  $t1, $s0
read:   beqz  $t1, print
        li    $v0, 5
        syscall
        sw    $v0, 0($t0)
        addi  $t0, $t0, 4
        addi  $t1, $t1, -1
        j     read
print:  la    $a0, label
        li    $v0, 4
        syscall
        la    $a0, numbers
        move  $a1, $s0
        jal   sum
        move  $a0, $v0
        li    $v0, 1
        syscall
        li    $v0, 10
        syscall

sum:    li    $v0, 0
add_one: beqz $a1, summed
        lw    $t0, 0($a0)
        add   $v0, $v0, $t0
        addi  $a0, $a0, 4
        addi  $a1, $a1, -1
        j     add_one
summed: jr    $ra

capitalise:
        li    $v0, 0
letter: lbu   $s1, 0($a0)
        beqz  $s1, done
        blt   $s1, 'a', next
        bgt   $s1, 'z', next
        addi  $s1, $s1, -32
        sb    $s1, 0($a0)
        addi  $v0, $v0, 1
next:   addi  $a0, $a0, 1
        j     letter
done:   jr    $ra
