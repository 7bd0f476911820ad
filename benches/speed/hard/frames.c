/* Calls functions that hardly use their large frames. */
#define FUNCTION(name, bytes)                        \
    __attribute__((noinline)) int name(int number) { \
        volatile char buffer[bytes];                 \
        buffer[number & 15] = number;                \
        return buffer[number & 15];                  \
    }

FUNCTION(small, 200)
FUNCTION(large, 16384)
FUNCTION(varying, 16 + number % 200)

volatile int total;

int main(void) {
    for (int i = 0; i < 10000000; i++) total += small(i) + large(i) + varying(i);
}
