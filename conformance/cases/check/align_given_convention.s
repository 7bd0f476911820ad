# A convention that the user gives holds in SPIM's dialect too, with its alignment.
# test: flags --convention o32
main:   addiu $sp, $sp, -4
        jal   f                     # test: violation stack-alignment
        li    $v0, 10
        syscall

f:      jr    $ra
