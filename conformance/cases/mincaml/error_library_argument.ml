(* C's cbrt takes a float. *)
print_float (cbrt 8) (* test: error *)
