(* A result that is dropped or only compared takes its type from C's prototype. Not OCaml, which lacks these. *)
let _ = srand 1 in
if cbrt 27.0 < cbrt 8.0 then () else print_int (truncate (round 2.5));
putchar 10
