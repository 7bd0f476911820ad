/* Recurses 100,000 calls deep, again and again. */
__attribute__((noinline)) int sum(int count) {
    volatile int kept = count;
    return count ? sum(count - 1) + kept : 0;
}

volatile int total;

int main(void) {
    for (int i = 0; i < 100; i++) total += sum(100000);
}
