// A call through a pointer keeps the same rules as one by name.
// test: call apply_both(0, 20, 6) = 12902
// test: call apply_both(1, 20, 6) = 214

int minus(int a, int b) { return a - b; }

int modulo(int a, int b) { return a % b; }

int (*operations[2])(int, int) = {minus, modulo};

int fold(int (*operation)(int, int), int a, int b) { return operation(operation(a * 7, b), b - 1); }

int apply_both(int which, int a, int b) { return fold(operations[which], a, b) * 100 + operations[1 - which](a, b); }
