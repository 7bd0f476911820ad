// Ten thousand calls deep would overflow the stack, if each call did not replace its caller's record.
// test: flags --max-stack 64K -O2 --backend registers
// test: call is_even(10001, 0.0) = 0

__attribute__((noinline)) int is_odd(unsigned n, double depth);
int (*volatile through_pointer)(unsigned, double) = is_odd;

__attribute__((noinline)) int is_even(unsigned n, double depth) { return n ? through_pointer(n - 1, depth + 1) : 1; }
int is_odd(unsigned n, double depth) { return n ? is_even(n - 1, depth + 1) : depth < 0; }
