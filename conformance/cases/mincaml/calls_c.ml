(* Unbound names are C's functions and arrays. What is stored in C's array survives collections, and the two
   heaps grow side by side. *)
(* test: with calls_c_helper.c *)
let rec show n = print_int n; print_newline () in
show (truncate (dot weights (Array.make 3 2.0) 3));
show (mixed 1 2.5 3 4 5.5 6);
let rec third a = a.(2) in
show (truncate (third weights));
let bin = Array.make 1 (Array.make 0 0) in
let rec churn n = if n = 0 then () else (bin.(0) <- Array.make 9 (-1); churn (n - 1)) in
let rec fill i =
  if i = 100 then () else
  let own = numbers 500 in
  shelves.(i) <- (Array.make 900 i, own);
  churn 100;
  fill (i + 1) in
fill 0;
let rec sum i total =
  if i = 100 then total else let (a, b) = shelves.(i) in sum (i + 1) (total + a.(899) + b.(499)) in
show (sum 0 0)
