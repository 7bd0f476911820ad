/* A call that only reads may be made once, until something changes what it reads. */
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <string.h>

static int limit = 9, calls;
volatile int port = 1;

__attribute__((noinline)) static int read_limit(void) { return limit; }
__attribute__((noinline)) static void lower_limit(void) { limit--; }
__attribute__((noinline)) static int counted(void) { return ++calls; }
__attribute__((noinline)) static int read_port(void) { return port; }

__attribute__((noinline)) int cut_while_reading(char *text, unsigned cut) {
    unsigned i = 0;
    for (; i < strlen(text); i++)
        if (i == 2) text[cut] = 0;
    return i;
}

__attribute__((noinline)) int before_and_after(char *text, char *other, int writes) {
    int before = strlen(text);
    if (writes) other[1] = 0;
    return 10 * before + strlen(text);
}

__attribute__((noinline)) int overflows(double power, int count) {
    int seen = 0;
    for (int i = 0; i < count; i++) {
        errno = 0;
        seen += exp(power) > 1 && errno == ERANGE;
    }
    return seen;
}

int main(void) {
    char text[] = "abcdefgh";
    assert(cut_while_reading(text, 5) == 5);
    assert(before_and_after(text, text, 0) == 55 && before_and_after(text, text, 1) == 51);

    int trips = 0;
    for (; trips < read_limit(); trips++) lower_limit();
    assert(trips == 5);
    assert(counted() + counted() == 3);
    int first = read_port();
    port = 2;
    assert(first + read_port() == 3);
    assert(overflows(1000, 3) == 3);
    assert(strcmp(text, "a") == 0 && strcmp(text, "b") < 0 && strcmp(text + 1, "a") < 0 && strcmp(text + 2, "c") > 0);
    assert(strcmp(text + 1, "") == 0 && strcmp(text, "") > 0);
}
