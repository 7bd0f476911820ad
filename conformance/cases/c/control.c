/* Statements, and the order in which things happen. */
#include <assert.h>
#include <limits.h>
#include <string.h>

static int counter;
static int bump(void) { return ++counter; }

static void unrolled_copy(char *to, const char *from, int count) {
    int turns = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { *to++ = *from++;
    case 2:      *to++ = *from++;
    case 1:      *to++ = *from++;
            } while (--turns);
    }
}

static int classify(unsigned n) {
    switch (n) {
    default: n = 40;
    case 1: case 2: return n + 1;
    case INT_MAX - 1 ... 0x80000001: return -1;
    case -1: break;
    }
    return 0;
}

static int wide(long long n) {
    switch (n) {
    case 1: return 1;
    case 0x100000001: return 2;
    case LLONG_MIN: return 3;
    }
    return 0;
}

int main(void) {
    char copy[8] = "";
    unrolled_copy(copy, "abcdefg", 5);
    assert(!strcmp(copy, "abcde"));
    assert(classify(2) == 3 && classify(9) == 41 && classify(INT_MAX) == -1 && classify(0x80000000) == -1 && !classify(-1));
    assert(wide(0x100000001) == 2 && wide(LLONG_MIN) == 3 && wide(0x200000001) == 0);

    int sum = 0, i = 100;
    for (int i = 0; i < 10; i++) {
        switch (i) {
        case 2: continue;
        case 3: break;
        default: sum += i;
        }
        if (i == 5) break;
    }
    do {
        if (sum++ < 12) continue;
        break;
    } while (1);
    assert(sum == 13 && i == 100);

    goto inside;
    while (i < 103) {
        sum = 0;
    inside:
        i++;
    }
    if (0) {
    hidden:
        sum = 7;
    }
    if (sum != 7) goto hidden;

    assert(!(0 && bump()) && (1 || bump()) && (counter ? bump() : 5) == 5 && sizeof bump() && counter == 0);
    assert((bump(), bump()) == 2);
    counter += bump();
    assert(counter == 6);
    int cells[3] = {0}, at = 0;
    cells[at++] += 5;
    assert(at == 1 && cells[0] == 5);
    return 0;
}
