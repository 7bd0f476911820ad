/* A recursion with no way out is not turned into a loop, which would hide it. */
static int depth(int n) { return depth(n + 1) + 1; } // test: fault stack-overflow

int main(void) { return depth(0); }
