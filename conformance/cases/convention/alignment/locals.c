// Each local lies on a multiple of its own size, whatever stands before it. The hardware faults otherwise.
// test: call mixed(2) = 0.5

void set(char *c, double *d, short *s, long long *l, int x) {
    *c = x;
    *d = x / 4.0;
    *s = -x;
    *l = (long long)x << 33;
}

double mixed(int x) {
    char c;
    double d;
    short s;
    long long l;
    set(&c, &d, &s, &l, x);
    return c + d + 3 * s + (int)(l >> 32);
}
