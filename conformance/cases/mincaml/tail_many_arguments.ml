(* Tail calls through a closure, with more arguments than registers, a million deep. *)
let rec stop n a b c d e f g h i j p q r s t u v w x y = a + j + truncate (p +. y) in
let next = Array.make 1 stop in
let rec make step =
  let rec go n a b c d e f g h i j p q r s t u v w x y =
    if n = 0 then stop n a b c d e f g h i j p q r s t u v w x y else
    next.(0) (n - 1) b c d e f g h i j (a + step) q r s t u v w x y (p +. 0.5) in
  go in
next.(0) <- make 2;
print_int (next.(0) 1000003 1 2 3 4 5 6 7 8 9 10 1. 2. 3. 4. 5. 6. 7. 8. 9. 10.);
print_newline ()
