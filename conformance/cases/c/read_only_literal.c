/* A store to a string literal faults, even when the literal is also read often enough to be worth a place near $gp. */
volatile int first;

int main(void) {
    char *word = "hello";
    word[first] = 'j'; // test: fault unmapped
    return word[first + 1];
}
