# test: points 3
# test: call sum([1, 2, 3], 3) = 6
# test: call sum([-5], 1) = -5
# test: call sum([], 0) = 0
