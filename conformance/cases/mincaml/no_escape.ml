(* Tuples and closures that never leave their function cost no heap, whether they are returned by a small function
   or carried round a loop. *)
let rec divide a b = (a / b, a mod b) in
let rec walk n state =
  let (x, y) = state in
  if n = 0 then x + y else
  let (q, r) = divide (x + n) 7 in
  let rec shift v = v + r in
  walk (n - 1) (shift y mod 1000, q) in
print_int (walk 100000 (1, 2)); print_newline ()
