# Setting $ra just before a return is no call.
main:   jal   f
        nop
done:   li    $v0, 10
        syscall

f:      la    $ra, done
        jr    $ra                   # test: violation return-address
