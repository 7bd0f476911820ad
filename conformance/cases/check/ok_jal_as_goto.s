# A million calls that never return are a loop, and cost the host no more than one.
main:   li    $s0, 1000000
again:  addiu $s0, $s0, -1
        beqz  $s0, done
        jal   again
done:   li    $v0, 10
        syscall
