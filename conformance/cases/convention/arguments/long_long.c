// A 64-bit argument takes an even pair of words, and so may leave a register unused.
// test: call after_one(3, 0x100000002LL) = 4294967295LL
// test: call after_three(1, 2, 3, -0x500000006LL, 7) = -150323855388LL
// test: call both(0x7fffffffLL) = 10737418236LL

long long after_one(int a, long long b) { return b - a; }

long long after_three(int a, int b, int c, long long d, int e) { return d * e + a + 2 * b + 3 * c; }

long long both(long long x) { return after_one(5, x + x) + after_three(1, 1, 1, x, 3); }
