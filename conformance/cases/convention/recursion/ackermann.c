// A recursive call as an argument of a recursive call.
// test: call ackermann(2, 3) = 9
// test: call ackermann(3, 4) = 125

int ackermann(int m, int n) {
    if (m == 0) return n + 1;
    if (n == 0) return ackermann(m - 1, 1);
    return ackermann(m - 1, ackermann(m, n - 1));
}
