# A call made by hand overwrites $ra just as `jal` does.
main:   jal   outer
        li    $v0, 10
        syscall

outer:  la    $ra, back
        j     inner
back:   jr    $ra                   # test: violation return-address

inner:  jr    $ra
