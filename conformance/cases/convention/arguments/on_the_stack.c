// From the fifth on, arguments are on the stack, above the 16 bytes that belong to the first four.
// test: call digits(1, 2, 3, 4, 5, 6, 7, 8, 9) = 123456789
// test: call reversed(1, 2, 3, 4, 5, 6, 7, 8, 9) = 987654321
// test: call within(2) = 200034567

int digits(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    return (((((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h) * 10 + i;
}

int reversed(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
    return digits(i, h, g, f, e, d, c, b, a);
}

// The inner call uses the same part of the stack as the outer one.
int within(int x) { return digits(x, 0, 0, 0, x + 1, x + 2, digits(0, 0, 0, 0, 0, 0, 0, 0, x + 3), x + 4, x + 5); }
