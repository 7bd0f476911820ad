// Each left operand waits while its right operand is worked out, so all of them are pending at once.
// test: call right_leaning(1, 2, 3, 4) = -54
// test: call balanced(7, -3, 11, 5) = -2432

int right_leaning(int a, int b, int c, int d) {
    return (a + 1) - ((b + 2) * ((c + 3) - ((d + 4) * ((a * b) - ((c * d) + ((a - d) * ((b - c) + (a * d))))))));
}

int balanced(int a, int b, int c, int d) {
    return ((a + b) * (c - d) - (a - c) * (b + d)) * ((a * d - b * c) + (a + c) * (b - d));
}
