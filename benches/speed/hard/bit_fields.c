/* Sets some bit-fields of a word that starts undefined, so that the arithmetic meets undefined bits. */
struct fields {
    unsigned low : 3, middle : 5, unused : 9;
};

__attribute__((noinline)) struct fields make(int number) {
    struct fields fields;
    fields.low = number;
    fields.middle = number >> 3;
    return fields;
}

volatile int total;

int main(void) {
    for (int i = 0; i < 10000000; i++) {
        struct fields fields = make(i);
        total += fields.low + fields.middle;
    }
}
