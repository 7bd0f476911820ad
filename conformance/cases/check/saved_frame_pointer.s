main:   jal   f
        li    $v0, 10
        syscall

f:      move  $fp, $sp
        jr    $ra                   # test: violation callee-saved
