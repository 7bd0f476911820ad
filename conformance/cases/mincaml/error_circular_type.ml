let rec f x = f in (* test: error *)
()
