# The inner expression stores onto the temporary that the outer one pushed.
# test: flags --convention accumulator
main:   #@ expr
        li    $a0, 7
        sw    $a0, 0($sp)
        addiu $sp, $sp, -4
        #@ expr
        li    $a0, 5
        sw    $a0, 4($sp)
        #@ end                      # test: violation expression-stack
        lw    $t1, 4($sp)
        add   $a0, $t1, $a0
        addiu $sp, $sp, 4
        #@ end
        jr    $ra
