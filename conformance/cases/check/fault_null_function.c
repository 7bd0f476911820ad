int (*volatile handler)(int);

int main(void) {
    return handler(1) + 1; // test: fault unmapped
}
