// A parameter whose address is taken needs a place in memory, whether it came in a register or not.
// test: call order(9, 2, 0, 0, 5) = 259

void sort_two(int *low, int *high) {
    int kept = *low;
    if (kept > *high) *low = *high, *high = kept;
}

int order(int a, int b, int c, int d, int e) {
    sort_two(&a, &b);
    sort_two(&b, &e);
    return a * 100 + b * 10 + e + c + d;
}
