# MARS does not let a program change its instructions.
# test: flags --dialect mars
start: sw $zero, start # test: fault unmapped
