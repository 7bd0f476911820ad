# The tightest loop that counts.
main:   li    $t0, 0
loop:   addiu $t0, $t0, 1
        j     loop
