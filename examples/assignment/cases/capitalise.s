# test: points 4
# test: call capitalise("mips" -> "MIPS") = 4
# test: call capitalise("R2-d2" -> "R2-D2") = 1
