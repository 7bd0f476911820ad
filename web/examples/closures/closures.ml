(* Choose the stage "closures" to see what each function captures. *)
let rec compose f g =
  let rec both x = f (g x) in
  both in
let rec add n =
  let rec add_n x = x + n in
  add_n in
let rec repeat f times x =
  if times = 0 then x else repeat f (times - 1) (f x) in
print_int (repeat (compose (add 1) (add 2)) 14 0);
print_newline ()
