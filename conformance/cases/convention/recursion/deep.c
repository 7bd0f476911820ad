// Twenty thousand records are live at once, and each keeps a variable that the next one reads.
// test: call depth(20000) = 60579

int descend(int n, const int *above) {
    int here = (*above * 5 + n) % 1009;
    return n == 0 ? here : (descend(n - 1, &here) + here) % 1000003;
}

int depth(int n) { return descend(n, &n); }
