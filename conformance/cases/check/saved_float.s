# $f20 to $f31 belong to the caller too.
main:   li.d  $f20, 1.5
        jal   scale
        li    $v0, 10
        syscall

scale:  add.d $f20, $f20, $f20
        jr    $ra                   # test: violation callee-saved
