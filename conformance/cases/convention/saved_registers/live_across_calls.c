// Values that outlive a call are in saved registers or in memory. The callee is recursive and busy, so it uses both.
// test: call keep(2, 3, 5, 7) = 6466

int churn(int n, int x) {
    int a = x * 3, b = x + 7, c = x ^ n, d = x - n, e = a * b, f = c * d, g = e + f;
    if (n == 0) return (g + a + b + c + d) % 1000;
    return (churn(n - 1, g % 97) * a + churn(n - 1, b) - b * c + d * e - f) % 1000;
}

int keep(int a, int b, int c, int d) {
    int first = churn(2, a);
    int second = churn(3, b);
    return first * c + second * d + churn(1, a + b) * a - b;
}
