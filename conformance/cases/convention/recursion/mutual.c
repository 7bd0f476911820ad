// Two functions with frames of different sizes call each other.
// test: call ping(25) = 3460

int pong(int n, int a, int b, int c, int d, int e);

int ping(int n) { return n == 0 ? 1 : (pong(n - 1, n, 2, 3, 4, n + 5) * 3 + n) % 10007; }

int pong(int n, int a, int b, int c, int d, int e) { return n == 0 ? a + e : ping(n - 1) * b + a * c - d + e; }
