(* C's round gives a float. *)
print_int (round 2.5) (* test: error *)
