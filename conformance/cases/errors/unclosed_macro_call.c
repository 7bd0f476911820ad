#define SAME(x) x
int x = SAME(1; /* test: error */ // has no closing `)`
