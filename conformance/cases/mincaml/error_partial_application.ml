let rec add a b = a + b in
let next = add 1 in (* test: error *)
print_int (next 2)
