// Each activation has its own return address, its own parameter and its own first result.
// test: call fibonacci(0) = 0
// test: call fibonacci(1) = 1
// test: call fibonacci(17) = 1597

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
