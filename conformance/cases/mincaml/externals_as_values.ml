(* Library functions can be passed like any other, and floats print as in OCaml. *)
let rec each f x = f x; print_newline () in
let rec twice f x = f (f x) in
each print_float (twice sqrt 81.0);
each print_float (twice cos 0.5);
each print_float 1e100;
each print_float (-0.0);
each print_float (exp (log 7.0));
let printers = Array.make 2 print_int in
printers.(1) <- print_byte;
printers.(0) 65; printers.(1) 65; print_newline ()
