let rec same a b = a = b in (* test: error *)
if same (1, 2) (1, 2) then () else ()
