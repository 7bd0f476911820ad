# Coprocessor 0 is there only for a program with its own handler, or in the style of SPIM or MARS.
        .set  noreorder
__start:
        mfc0  $t0, $12              # test: fault bad-instruction
