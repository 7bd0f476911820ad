(* Inner functions that are only called get their free variables as arguments, more than there are registers for.
   One that calls such a function needs the callee's variables too, even from inside a closure. *)
let rec show n = print_int n; print_newline () in
let rec outer a b c d e f g x =
  let h = a + b in
  let i = c + d in
  let y = x *. 2.0 in
  let rec sum n = if n = 0 then a + b + c + d + e + f + g + h + i + truncate (x +. y) else 1 + sum (n - 1) in
  let rec loop n total = if n = 0 then total else loop (n - 1) (total + sum n) in
  let rec escaping n = loop n 0 + sum (sum 0) in
  escaping in
let first = outer 1 2 3 4 5 6 7 0.5 in
let second = outer 10 20 30 40 50 60 70 1.5 in
show (first 3); show (second 4); show (first 0)
