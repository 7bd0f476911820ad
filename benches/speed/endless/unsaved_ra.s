# A function that has not saved $ra returns into itself for ever.
main:   jal   outer
outer:  li    $t0, 0
        jal   inner
        addiu $t0, $t0, 1
        jr    $ra
inner:  jr    $ra
