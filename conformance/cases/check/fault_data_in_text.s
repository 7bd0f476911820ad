main:   nop
        .word 0xfc000000            # test: fault bad-instruction
