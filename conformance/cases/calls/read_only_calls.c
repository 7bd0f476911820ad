// The length is counted once, and the sine worked out once, however many trips the loops make.
// test: flags -O2 --backend registers
// test: cycles <= 12000
#include <math.h>
#include <string.h>

char text[400];
volatile double angle = 0.5;

int main(void) {
    memset(text, 'e', 399);
    double sum = 0, turn = angle;
    for (unsigned i = 0; i < strlen(text); i++) sum += sin(turn);
    return (int)sum != 191;
}
