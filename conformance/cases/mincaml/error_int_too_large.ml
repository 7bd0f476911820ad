print_int 2147483648 (* test: error *)
