// Unnamed arguments follow the named ones in memory, with doubles aligned to 8 bytes.
// test: call add("idid", 1, 0.5, 2, 0.25) = 14.25
// test: call caller(4) = 88.5

#include <stdarg.h>

double add(const char *kinds, ...) {
    va_list rest;
    double sum = 0;
    va_start(rest, kinds);
    for (; *kinds; kinds++) sum = sum * 2 + (*kinds == 'i' ? va_arg(rest, int) : va_arg(rest, double));
    va_end(rest);
    return sum;
}

double caller(int n) { return add("diiid", 1.5, n, n + 1, n + 2, 0.5f); }
