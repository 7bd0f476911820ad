// A function with no entry stub is called as the stack machine itself would call it.
// test: flags --backend accumulator
// test: call subtract(5, 3) = 2
static int subtract(int left, int right) { return left - right; }
