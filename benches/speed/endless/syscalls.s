# A loop of system calls.
main:   li    $t0, 0
loop:   li    $a0, '.'
        li    $v0, 11
        syscall
        addiu $t0, $t0, 1
        j     loop
