volatile int seen;

int descend(int n) { int below = descend(n + 1); seen = n; return below; } // test: fault stack-overflow

int main(void) {
    return descend(0);
}
