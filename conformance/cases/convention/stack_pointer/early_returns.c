// Every way out of a function gives back the whole frame.
// test: call classify(-4) = -1
// test: call classify(0) = 0
// test: call classify(6) = 2
// test: call classify(99) = 21

void fill(int *cells, int n, int step) {
    int i;
    for (i = 0; i < n; i = i + 1) cells[i] = i * step;
}

int classify(int x) {
    int cells[8];
    int i;
    if (x < 0) return -1;
    fill(cells, 8, 3);
    for (i = 0; i < 8; i = i + 1) {
        if (cells[i] == x) return i;
    }
    return cells[7];
}
