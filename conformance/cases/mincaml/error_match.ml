let n = 1 in
match n with 0 -> () | _ -> () (* test: error *)
