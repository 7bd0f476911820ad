int main(void) {
    volatile char *word = "constant";
    word[0] = 'C'; // test: fault unmapped
    return 0;
}
