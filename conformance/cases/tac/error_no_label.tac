i = 0
if i < 3 goto nowhere  # test: error
