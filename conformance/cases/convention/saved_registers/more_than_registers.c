// Twelve values outlive each call, and there are only nine saved registers.
// test: call shuffle(9) = 5987

int step(int n, int x) { return n == 0 ? x % 101 : (step(n - 1, x + 3) * step(n - 1, x)) % 103; }

int shuffle(int rounds) {
    int a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11;
    while (rounds > 0) {
        int next = step(2, a + k);
        a = b + 1, b = c + 2, c = d + 3, d = e + 4, e = f + 5, f = g + 6, g = h + 7, h = i + 8, i = j + 9, j = k + 10;
        k = next;
        rounds = rounds - 1;
    }
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k;
}
