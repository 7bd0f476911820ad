(* A constant index that suits one array is still checked for a shorter one. *)
let rec third a = a.(2) in (* test: fault bounds *)
print_int (third (Array.make 3 0) + third (Array.make 2 0))
