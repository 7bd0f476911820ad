// The path that calls nothing saves nothing.
// test: flags -O2 --backend registers
// test: call cached(0, 5) = 5
// test: instructions <= 6

int (*compute)(int);

int cached(int stale, int value) { return stale ? compute(value) + compute(stale) + value : value; }
