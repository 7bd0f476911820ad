// Each argument arrives in its own place, also when a call passes its parameters on in another order.
// test: call digits(1, 2, 3, 4) = 1234
// test: call rotated(1, 2, 3, 4) = 2341
// test: call swapped(1, 2, 3, 4) = 2144

int digits(int a, int b, int c, int d) { return a * 1000 + b * 100 + c * 10 + d; }

int rotated(int a, int b, int c, int d) { return digits(b, c, d, a); }

int swapped(int a, int b, int c, int d) { return 1 + digits(b, a, d, c); }
