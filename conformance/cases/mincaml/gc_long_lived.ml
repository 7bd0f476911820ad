(* What is reached only from deep in the stack, through a long chain of closures or from a large array survives
   many collections, while objects of every size come and go around it. *)
(* test: flags --max-memory 16777216 *)
let rec show n = print_int n; print_newline () in
let bin = Array.make 1 (Array.make 0 0.0) in
let rec churn n = if n = 0 then () else (bin.(0) <- Array.make (n mod 7 * (n mod 13)) (-1.0); churn (n - 1)) in
let rec deep n =
  if n = 0 then (churn 20000; 0) else
  let cell = Array.make (1 + n mod 40) n in
  let below = deep (n - 1) in
  below + cell.(n mod 40) in
show (deep 5000);
let rec finish total = total in
let rec chain n rest =
  if n = 0 then rest else
  let (before, after) = (Array.make 1 n, Array.make 1 1) in
  let rec link total = rest (total + before.(0) + after.(0)) in
  chain (n - 1) link in
let links = chain 20000 finish in
let table = Array.make 10000 (0, Array.make 0 0) in
let rec fill i = if i = 10000 then () else (table.(i) <- (i, Array.make 2 i); churn 2; fill (i + 1)) in
fill 0;
let rec large n = if n = 0 then () else (bin.(0) <- Array.make (30000 + 100 * n) 0.0; large (n - 1)) in
large 80;
let rec sum i total = if i = 10000 then total else let (a, b) = table.(i) in sum (i + 1) (total + a + b.(1)) in
show (sum 0 0);
show (links 0)
