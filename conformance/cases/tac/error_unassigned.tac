a = b + 1  # test: error
