// test: flags --frames static

int pong(int n);
int ping(int n) { return n ? 1 + pong(n - 1) : 0; } // test: error
int pong(int n) { return 2 * ping(n); }

int main(void) { return ping(0); }
