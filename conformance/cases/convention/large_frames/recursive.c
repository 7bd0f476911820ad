// Large records on top of each other keep their contents apart.
// test: call tower(12) = 143165

int tower(int n) {
    int cells[9000];
    int i, rest;
    for (i = 0; i < 9000; i = i + 1) cells[i] = n + i;
    rest = n == 0 ? 0 : tower(n - 1);
    return rest + cells[rest % 9000] + cells[8999];
}
