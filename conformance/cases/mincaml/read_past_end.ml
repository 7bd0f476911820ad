(* test: exit 2 *)
print_int (read_int ())
