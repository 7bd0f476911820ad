// Strings and arrays travel as addresses, so the caller sees what the callee writes.
// test: call length("calling") = 7
// test: call capitalise("o32 abi" -> "O32 ABI")
// test: call reverse([1, 2, 3, 4, 5] -> [5, 4, 3, 2, 1], 5)
// test: call total([0.5, 1.25, -4.0], 3) = -2.25
// test: call longest(["at", "zero", "gp"], 3) = "zero"

int length(const char *text) {
    int n = 0;
    while (text[n]) n = n + 1;
    return n;
}

void capitalise(char *text) {
    for (; *text; text = text + 1) {
        if (*text >= 'a' && *text <= 'z') *text = *text - 'a' + 'A';
    }
}

void reverse(int *cells, int n) {
    int first;
    if (n < 2) return;
    first = cells[0];
    cells[0] = cells[n - 1];
    cells[n - 1] = first;
    reverse(cells + 1, n - 2);
}

double total(const double *cells, int n) { return n == 0 ? 0 : cells[0] + total(cells + 1, n - 1); }

const char *longest(const char **names, int n) {
    const char *best = names[0];
    while (--n > 0) {
        if (length(names[n]) > length(best)) best = names[n];
    }
    return best;
}
