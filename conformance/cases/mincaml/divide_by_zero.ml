let rec share n = 10 / n in (* test: fault divide-by-zero *)
print_int (share (read_int ()))
