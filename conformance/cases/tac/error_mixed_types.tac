f64 x
x = 1.5
i = 2
y = x + i  # test: error
