/* A store to a constant faults, even when nothing reads the constant afterwards. */
static const int limit = 3;

int main(void) {
    *(int *)&limit = 4; // test: fault unmapped
    return 0;
}
