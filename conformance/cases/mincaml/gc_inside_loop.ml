(* An array that only a loop's running address reaches is not collected under the loop. *)
let bin = Array.make 1 (Array.make 0 0) in
let rec weigh n =
  let values = Array.make n 3 in
  let rec down i total =
    if i < 0 then total else (bin.(0) <- Array.make 200 (-1); down (i - 1) (total + values.(i))) in
  let more = Array.make n 5 in
  let rec up i total =
    if i > n + 49 then total else (bin.(0) <- Array.make 200 (-1); up (i + 1) (total + more.(i - 50))) in
  down (n - 1) 0 + up 50 0 in
let rec repeat k total = if k = 0 then total else repeat (k - 1) (total + weigh (400 + k)) in
print_int (repeat 8 0); print_newline ()
