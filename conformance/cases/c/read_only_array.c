/* A store to a small constant array faults, even when its address reaches the store through a call. */
const int primes[] = {2, 3, 5, 7};
volatile int first;

__attribute__((noipa)) static void clear(int *cell) {
    *cell = 0; // test: fault unmapped
}

int main(void) {
    clear((int *)primes);
    return primes[first];
}
