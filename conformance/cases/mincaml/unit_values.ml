(* A unit takes no register and no field, but what computes it still runs. *)
let rec show n = print_int n; print_newline () in
let rec second _ x _ = x in
show (second (show 1) 2 ());
let units = Array.make 3 (show 3) in
units.(2) <- show 4;
let (a, n, b) = (units.(1), 5, ()) in
a; show n; b;
let rec repeat _ n = if n = 0 then () else repeat (show n) (n - 1) in
repeat () 2
