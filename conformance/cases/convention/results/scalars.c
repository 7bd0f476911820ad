// A word comes back in $v0, 64 bits in $v0 and $v1, and a float or a double in $f0.
// test: call low_byte(0x1ff) = -1
// test: call low_half(-1) = 65535
// test: call product(100000, -300000) = -30000000000LL
// test: call third(1) = 0.3333333f
// test: call quarter(-5) = -1.25
// test: call sum_of_all(200) = 65580.0

signed char low_byte(int x) { return x; }

unsigned short low_half(int x) { return x; }

long long product(int a, int b) { return (long long)a * b; }

float third(int x) { return x / 3.0f; }

double quarter(int x) { return x / 4.0; }

double sum_of_all(int x) {
    return low_byte(x) + low_half(-x) + (int)(product(x, 1 << 30) >> 32) + third(3 * x) + quarter(x);
}
