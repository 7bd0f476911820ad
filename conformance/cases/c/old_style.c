/* C as older textbooks write it. */
#include <assert.h>

static count = 2;
double scale();
int narrow(char, float);

main() {
    register i = later(3);
    assert(i == 6 && scale(300, 1.5f, "x") == 66 + 'x' && narrow(1, 2) == 3);
    assert(sqrt(16) == 4 && strlen("four") == 4);
    finish();
}

later(n) { return n * count; }

double scale(byte, factor, text)
    char text[], byte;
    float factor;
{
    return byte * factor + *text;
}

narrow(a, b) char a; float b; { return a + b; }

void finish() {}
