// `break`, `continue` and `goto` leave blocks that have variables of their own.
// test: call walk(40) = 320

int first_of(int *pair) { return pair[0] + pair[1] % 2; }

int walk(int n) {
    int sum = 0;
    int i;
    for (i = 0; i < n; i = i + 1) {
        int pair[2];
        pair[0] = i;
        pair[1] = sum;
        if (i % 3 == 0) continue;
        while (1) {
            int step = first_of(pair);
            sum = sum + step;
            if (sum > 300) goto done;
            if (step % 2) break;
            pair[0] = pair[0] + 1;
        }
    }
done:
    return sum;
}
