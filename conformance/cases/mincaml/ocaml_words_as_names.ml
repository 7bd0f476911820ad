(* Not OCaml: MinCaml reserves none of these words, and `then` may hold a sequence. *)
let rec mod a b = if a < b then a else mod (a - b) b in
let begin = 3 in
let end = 10 in
let rec fun to = to + begin in
if true then print_int (mod (fun end) 5); print_newline () else ()
