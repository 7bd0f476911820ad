// A frame whose size is known only at run time, made anew on each turn of a loop.
// test: call triangles(1) = 1
// test: call triangles(300) = 4545100

int sum(int *cells, int n) {
    int total = 0;
    while (n > 0) total = total + cells[--n];
    return total;
}

int triangles(int most) {
    int total = 0;
    for (int n = 1; n <= most; n++) {
        int cells[n];
        for (int i = 0; i < n; i++) cells[i] = i + 1;
        total = total + sum(cells, n);
    }
    return total;
}
