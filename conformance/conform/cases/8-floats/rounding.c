double outside_double(int tag, double value);
float outside_float(int tag, float value);
int outside(int value);

union pun { double real; unsigned words[2]; };

char before_scale = 1;
double scale = 0.1;
float weights[3] = {0.1f, -2.5f, 3};

// rule: A constant without a suffix is a `double`, and one with `f` is a `float`.
double constants() {
    outside_double(1, 0.1);
    outside_double(2, 0.1f);
    outside_float(3, 0.1);
    outside_double(4, 3.141592653589793);
    outside_double(5, 1.0e300);
    outside_double(6, -2.5e-300);
    return 16777217.0;
}

// rule: An initialiser is converted to the type of its variable.
// try: (0) (1) (2)
double initialised(int i) { return scale + weights[i] + before_scale; }

// rule: Arithmetic on `float` rounds to `float` after each operator.
// try: (16777216, 1) (0.1, 0.7)
float each_step(float x, float y) { return (x + y + y) - x; }

// rule: A `float` that meets a `double` constant is widened first.
// try: (0.3) (7)
double widened(float x) { outside_double(1, x * 0.1f); return x * 0.1; }

// rule: Floating-point sums may not be regrouped.
// try: (1e20, -1e20, 1) (0.1, 0.2, 0.3)
double grouped(double x, double y, double z) {
    outside_double(1, x + (y + z));
    outside_double(2, x + z - x);
    return x + y + z;
}

// rule: A product is rounded before it is added.
// try: (0.1, 10, -1) (1.0000000001, 0.9999999999, -1)
double not_fused(double x, double y, double z) {
    double product = x * y;
    outside_double(1, z - product);
    return product + z;
}

// rule: Assignment to a `float` rounds, even if the value stays in a register.
// try: (0.1) (16777217)
double narrowed(double x) { float y = x; return y - x; }

// rule: Assignment, `return` and arguments convert between integers and floating point, toward zero.
// try: (2.75, 7) (-2.75, -7) (0.5, 0) (3.5, 1)
int implicit(double x, int n) {
    int whole = x;
    outside(whole);
    outside(x * 3);
    outside_double(1, n);
    outside_double(2, n / 2);
    outside_double(3, n / 2.0);
    n += x;
    outside(n);
    return x + 1;
}

// rule: After a conversion to an integer, arithmetic still rounds to the nearest value.
// try: (7.9, 10)
double mode_restored(double x, double y) { int whole = x; outside_double(1, 1 / y); return whole / y; }

// rule: A floating-point value is true if it is not zero, and minus zero is zero.
// try: (0) (-0.0) (0.25) (1e-30)
int truth(double x) { float y = x; int count = 0; if (x) count++; if (!y) count += 10; return count + (y ? 100 : 200); }

// rule: A NaN is neither less than a number nor at least as large, so `!(x < y)` is not `x >= y`.
// try: (0, 0) (1, 2) (3, 2)
int unordered(double top, double bottom) {
    double x = top / bottom;
    float y = x;
    if (!(x < 1)) outside(1);
    if (!(y >= 1)) outside(2);
    if (x > 1) outside(3); else outside(4);
    return !(x <= 1) + !(y > 1) * 10 + (x == x) * 100 + (y != y) * 1000;
}

// rule: The result of a comparison survives a call.
// try: (1, 2) (2, 1)
int comparison_survives(double x, double y) {
    int less = x < y;
    outside(0);
    if (less) outside(1);
    return x < y ? 5 : 6;
}

// rule: `?:` chooses all of a floating-point value.
// try: (0.1, 0.7, 0) (0.7, -0.1, 1)
double chosen(double x, double y, int which) {
    outside_double(1, which ? x : y);
    outside_double(2, x < 0.5 ? 1 : y);
    return x > y ? x : y;
}

// rule: `++` and the compound assignments work on floating point.
// try: (0.1, 1)
double compound(double x, int i) {
    x++;
    x *= 3;
    x -= 0.25;
    x /= 7;
    weights[i] += x;
    --weights[i];
    return x + weights[i];
}

// rule: The low word of a `double` comes first in memory.
// try: (0.1)
unsigned word_order(double x) { union pun value; value.real = x; outside(value.words[1]); return value.words[0]; }

double power(double x, int n) { if (n == 0) return 1; return x * power(x, n - 1); }
float mean(float x, double y, int n, float z) { return (x + y + z) / n; }

// rule: Floating-point values survive recursion, and calls within arguments.
// try: (1.1, 9)
double nested(double x, int n) { return power(x, n) - mean(power(x, 2), mean(x, x, 2, 1), 3, outside_float(1, x)); }

// rule: A loop that depends on a floating-point comparison ends at the right round.
// try: (2) (1e10)
double root(double x) {
    double guess = x;
    while (guess * guess - x > x * 1.0e-12) guess = (guess + x / guess) / 2;
    return guess;
}

// rule: A `double` in a large frame is aligned, and both of its words are reached.
// try: (0.1, 4500)
double far_double(double x, int i) {
    char tag = 3;
    double values[5000];
    values[0] = x;
    values[i] = x * 2;
    values[4095] = outside_double(1, x * 3);
    return values[0] + values[4500] + values[4095] + tag;
}
