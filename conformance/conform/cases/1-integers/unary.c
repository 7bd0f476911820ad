// rule: Unary `-` subtracts from zero.
int negated() { int x = 42; return -x; }

// rule: Unary `-` makes a negative number positive.
int negated_twice() { int x = -2147483647; return -(-(-x)); }

// rule: Unary `-` leaves zero as it is.
int negated_zero() { int x = 0; return -x; }

// rule: `!` gives 1 for zero.
int not_zero() { int x = 0; return !x; }

// rule: `!` gives 0 for 1.
int not_one() { int x = 1; return !x; }

// rule: `!` gives 0 for any value but zero, whatever its lowest bit is.
int not_even() { int x = 6; return !x; }

// rule: `!` gives 0 for any value but zero, whatever its low half is.
int not_large() { int x = 65536; return !x; }

// rule: `!` gives 0 for a negative value.
int not_negative() { int x = -5; return !x; }

// rule: `!` twice turns any value but zero into 1.
int not_not() { int x = -2147483647 - 1; return !!x; }

// rule: Unary operators apply from the inside out.
int mixed_signs() { int x = 0; return -!x * 10 + !-x; }

// rule: A `-` after an operator is a sign.
int minus_minus() { int x = 9; int y = 4; return x - -y * -2; }
