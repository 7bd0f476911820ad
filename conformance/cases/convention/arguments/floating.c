// Only leading floats go in $f12 and $f14. After an integer they go in integer registers or on the stack.
// test: call doubles(1.5, 2.25, 4.0) = -3.0
// test: call floats(1.5f, 2.25f, 4.0f, 8.5f, 0.25f) = 31.0f
// test: call after_integer(3, 0.5, 0.25f) = 1.25
// test: call all_three(2) = 47.125

double doubles(double a, double b, double c) { return (a - b) * c; }

float floats(float a, float b, float c, float d, float e) { return (a - b) * c + d / e; }

double after_integer(int n, double x, float y) { return n * x - y; }

double all_three(int n) { return doubles(n, 0.5, 3) + floats(n, 1, 2, 3, 4) * after_integer(n, 8, 0.5f); }
