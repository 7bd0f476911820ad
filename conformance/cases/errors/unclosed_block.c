int main(void) { /* test: error */ // is never closed
    if (1) {
        return 0;
}
