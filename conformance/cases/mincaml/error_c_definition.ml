(* test: with error_c_definition_other.c *)
print_int (half 5.0) (* test: error *)
