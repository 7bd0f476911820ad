// `innermost` reads variables one, two and three levels out.
#include <stdio.h>

#define SEPARATE __attribute__((noinline))

int main(void) {
    int total = 0;
    SEPARATE void rows(int height) {
        SEPARATE void columns(int width) {
            SEPARATE void innermost(int x) { total += x * width + height; }
            for (int x = 0; x < width; x++) innermost(x);
        }
        for (int y = 0; y < height; y++) columns(y);
    }
    rows(100);
    printf("%d\n", total);
    return 0;
}
