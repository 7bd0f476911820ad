/* The GNU extensions that ordinary code uses. */
#include <assert.h>
#include <string.h>

#define MAX(a, b) ({ typeof(a) left = (a); __auto_type right = (b); left > right ? left : right; })
#define FIND(array, wanted)                          \
    ({                                               \
        __label__ found;                             \
        int index = 0;                               \
        for (; index < 3; index++)                   \
            if (array[index] == wanted) goto found;  \
    found:                                           \
        index;                                       \
    })

static char events[16];
static void note(char *event) { strncat(events, event, 1); }
__attribute__((constructor(200))) static void second(void) { note("2"); }
__attribute__((constructor(101))) static void first(void) { note("1"); }

int original(void) { return 7; }
int another_name(void) __attribute__((alias("original")));
int renamed(void) __asm__("original");
extern int absent(void) __attribute__((weak));
typedef unsigned byte __attribute__((mode(QI)));

static int cleans_up(void) {
    char outer __attribute__((cleanup(note))) = 'o';
    for (char turn = 'a';; turn++) {
        char inner __attribute__((cleanup(note))) = turn;
        if (turn == 'a') continue;
        goto done;
    }
done:
    return strlen(events);
}

static int interpret(const char *program) {
    static const int distances[] = {&&add - &&add, &&twice - &&add, &&stop - &&add};
    static void *const labels[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *labels[*program++ - '0'];
add:
    value++;
    goto *labels[*program++ - '0'];
twice:
    value *= 2;
    goto *(&&add + distances[*program++ - '0']);
stop:
    return value;
}

static int leaves_early(int n) { return 1 + ({ if (n) return -1; 5; }); }

int main(void) {
    int n = 3, cells[] = {5, 6, 7};
    assert(MAX(n++, 2.5) == 3 && n == 4 && FIND(cells, 6) + FIND(cells, 7) == 3 && (n++ ?: 9) == 4 && (0 ?: n) == 5);
    assert(leaves_early(0) == 6 && leaves_early(1) == -1 && interpret("010112") == 12);
    assert(cleans_up() == 4 && !strcmp(events, "12abo"));
    assert(another_name() == 7 && renamed() == 7 && !absent && sizeof(byte) == 1);

    union either { int word; float real; } either = (union either)1.0f;
    assert(either.word == 0x3f800000 && (void *)cells + 4 == &cells[1]);
    __asm__ volatile("" : "=r"(n) : "0"(cells[2]) : "memory");
    assert(n == 7);
    return 0;
}
