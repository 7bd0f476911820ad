(* A negative index is out of bounds, even where every array has the same constant length. *)
let a = Array.make 3 0.0 in
let rec clear i =
  a.(i) <- 1.0; (* test: fault bounds *)
  clear (i - 1) in
clear 2
