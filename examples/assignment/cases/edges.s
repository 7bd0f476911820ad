# test: points 2
# test: hidden
# test: call capitalise("`az{" -> "`AZ{") = 2
# test: call capitalise("" -> "") = 0
