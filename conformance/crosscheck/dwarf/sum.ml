let rec sum n =
  let twice = n + n in
  if n = 0 then
    (print_int twice; 0) (* bottom *)
  else twice + sum (n - 1)
in
print_int (sum 2)
