struct point { int x, y; } *volatile origin;

int main(void) {
    return origin->y; // test: fault unmapped
}
