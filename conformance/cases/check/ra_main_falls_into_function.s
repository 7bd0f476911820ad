# In MARS nothing calls the first instruction, so a `main` with no exit runs on into a function that cannot return.
# test: flags --dialect mars
main:   li    $a0, 3
        jal   twice

twice:  addu  $v0, $a0, $a0
        jr    $ra                   # test: violation return-address
