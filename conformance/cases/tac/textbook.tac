# As a course writes it: no functions, numbered lines, `:=`, and indices that count bytes.
local a[40]
100: i := 0
101: t1 := i * 4
102: t2 := i * i
103: a[t1] := t2
104: i := i + 1
105: if i < 10 goto 101
106: sum := 0
107: ifFalse i goto 113
108: i := i - 1
109: t3 := 4 * i
110: t4 := a[t3]
111: sum := sum + t4
112: goto 107
113: param "%d\n"
114: param sum
115: call printf, 2
