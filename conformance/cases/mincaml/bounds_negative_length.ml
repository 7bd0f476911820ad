let rec make n = Array.make n 0 in (* test: fault bounds *)
print_int (make (0 - 1)).(0)
