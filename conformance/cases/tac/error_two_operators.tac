a = 1
b = a + a * 2  # test: error
