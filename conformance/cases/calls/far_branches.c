// A loop and a test whose bodies are longer than a branch can reach.
#include <stdio.h>

volatile unsigned cells[4] = {1, 2, 3, 4};

#define TIMES_8(code) code code code code code code code code
#define STEP cells[0] += cells[1] ^ cells[2]; cells[1] += cells[0] + cells[3];

int main(void) {
    for (int round = 0; round < 3; round++) {
        if (cells[3]++ != 5) {
            TIMES_8(TIMES_8(TIMES_8(TIMES_8(STEP))))
        }
    }
    printf("%u %u\n", cells[0], cells[1]);
}
