volatile int count;

int main(void) {
    return 100 / count; // test: fault divide-by-zero
}
