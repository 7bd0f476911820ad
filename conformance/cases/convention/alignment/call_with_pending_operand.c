// With one word pushed, or three, a stack machine has to align $sp again before it calls.
// test: call pending(5) = -32.5

double half(int x) {
    double cells[2];
    cells[x & 1] = x;
    return cells[x & 1] / 2;
}

double pending(int x) { return x + (int)half(x) * (x - (x + 1) * (int)half(x + 3)) + half(1); }
