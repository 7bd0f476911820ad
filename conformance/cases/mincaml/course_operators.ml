(* The operators that courses add: integer * / mod, and && ||, which stop early and end in a tail call. *)
let rec show n = print_int n; print_newline () in
let rec noisy n = show n; n > 0 in
show (2 + 3 * 4 - 10 / 3);
show (-7 / 2); show (-7 mod 2); show (17 mod 5 * 3);
show (if noisy 0 && noisy 1 then 10 else 20);
show (if noisy 2 || noisy 3 && noisy 4 then 30 else 40);
let rec all_positive n = n = 0 || (n > 0 && all_positive (n - 1)) in
show (if all_positive 3000000 then 1 else 0);
show (-2147483648); show 2147483647
