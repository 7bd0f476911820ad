        .globl twice
begin:  li    $a0, 4
        jal   twice
        move  $a0, $v0
        li    $v0, 17
        syscall
twice:  addu  $v0, $a0, $a0
        jr    $ra
