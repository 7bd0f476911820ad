if 1 < 2 then print_int 1 (* test: error *)
