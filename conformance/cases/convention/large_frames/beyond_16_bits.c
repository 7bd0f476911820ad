// A frame of 120,000 bytes is too large for one `addiu`, and most of it is out of reach of one offset.
// test: call spread(3, 0, 0, 0, 11) = 3223

void mark(int *cells, int n, int step) {
    int i;
    for (i = 0; i < n; i = i + 1) cells[i] = i % step;
}

int spread(int a, int b, int c, int d, int e) {
    int before = a + b + c + d;
    int low[10000], high[20000];
    mark(low, 10000, a);
    mark(high, 20000, e);
    return before * 1000 + low[9998] * 100 + high[19999] * 10 + high[9000] + e;
}
