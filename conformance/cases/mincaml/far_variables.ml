(* Variables bound more than 32 functions out are reached through links between closures. *)
let rec pass x k = k (x + 1) in
let rec outer seed =
let scale = float_of_int seed +. 0.5 in
let pair = (seed, seed * 2) in
let rec shift n = n + seed in
let rec plain n = n * 2 in
let rec k1 x1 =
let rec k2 x2 =
let rec k3 x3 =
let rec k4 x4 =
let rec k5 x5 =
let rec k6 x6 =
let rec k7 x7 =
let rec k8 x8 =
let rec k9 x9 =
let rec k10 x10 =
let rec k11 x11 =
let rec k12 x12 =
let rec k13 x13 =
let rec k14 x14 =
let rec k15 x15 =
let rec k16 x16 =
let rec k17 x17 =
let rec k18 x18 =
let rec k19 x19 =
let rec k20 x20 =
let rec k21 x21 =
let rec k22 x22 =
let rec k23 x23 =
let rec k24 x24 =
let rec k25 x25 =
let rec k26 x26 =
let rec k27 x27 =
let rec k28 x28 =
let rec k29 x29 =
let rec k30 x30 =
let rec k31 x31 =
let rec k32 x32 =
let rec k33 x33 =
let rec k34 x34 =
let rec k35 x35 =
let rec k36 x36 =
let rec k37 x37 =
let rec k38 x38 =
let rec k39 x39 =
let rec k40 x40 =
let (low, high) = pair in
let rec last n = shift n + plain x2 in
print_int (last x40 + x1 + x3 + x20 + low + high + truncate (scale *. 2.0)); print_newline ();
if x1 < 5 then k1 10 else ()
in pass x39 k40
in k39 (x38 + 1)
in pass x37 k38
in pass x36 k37
in k36 (x35 + 1)
in pass x34 k35
in pass x33 k34
in k33 (x32 + 1)
in pass x31 k32
in pass x30 k31
in k30 (x29 + 1)
in pass x28 k29
in pass x27 k28
in k27 (x26 + 1)
in pass x25 k26
in pass x24 k25
in k24 (x23 + 1)
in pass x22 k23
in pass x21 k22
in k21 (x20 + 1)
in pass x19 k20
in pass x18 k19
in k18 (x17 + 1)
in pass x16 k17
in pass x15 k16
in k15 (x14 + 1)
in pass x13 k14
in pass x12 k13
in k12 (x11 + 1)
in pass x10 k11
in pass x9 k10
in k9 (x8 + 1)
in pass x7 k8
in pass x6 k7
in k6 (x5 + 1)
in pass x4 k5
in pass x3 k4
in k3 (x2 + 1)
in pass x1 k2
in k1 1
in outer 7
