let twice x = x + x in (* test: error *)
print_int (twice 1)
