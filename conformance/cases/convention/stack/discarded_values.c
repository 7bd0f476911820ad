// A value that nobody uses is still popped: in a loop, one forgotten word would soon be thousands.
// test: call count(5000) = 12497510

int total;

int bump(int by) {
    total = total + by;
    return total;
}

int count(int n) {
    int i;
    for (i = 0; i < n; i = i + 1) {
        bump(i);
        (void)(i < 10 && bump(1));
    }
    return total;
}
