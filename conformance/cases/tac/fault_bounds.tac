local a[16]
i = 0
again:
check i, 4  # test: fault bounds
t = i * 4
a[t] = i
i = i + 1
if i <= 4 goto again
