# A convention that does not exist turns no check off.
main:   jal   spoil
        li    $v0, 10
        syscall

#@ convention acumulator
spoil:  li    $s0, 7
        jr    $ra               # test: violation callee-saved
