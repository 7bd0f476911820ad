print_int 1;; (* test: error *)
print_int 2
