// An inner function reaches an array of variable length through the address in its parent's record.
// test: exit 14

int main(void) {
    volatile int n = 4;
    int squares[n];
    void fill(int index) { squares[index] = index * index; }
    for (int index = 0; index < n; index++) fill(index);
    return squares[1] + squares[2] + squares[3];
}
