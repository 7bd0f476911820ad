void (*volatile use)(char *, char *, char *);

int main(void) { // test: error
    char first[600 << 20], second[600 << 20], third[600 << 20];
    use(first, second, third);
}
