// Both halves of $f20 to $f30 come back as they were.
// test: call blend(1.5, -2.25) = 1425.7265625

double halve(int n, double x) { return n == 0 ? x : (halve(n - 1, x + 1) - halve(n - 1, x * 2) * x) / 2; }

double blend(double x, double y) {
    double a = halve(1, x), b = halve(2, y), c = halve(2, x + y), d = halve(3, x - y);
    return a * x + b * y + c * halve(1, a) - d;
}
