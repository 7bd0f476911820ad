/* A switch whose cases only return constants may become a table, with holes and a default that differ from the cases. */
#include <assert.h>
#include <string.h>

#define APART __attribute__((noinline))

APART static const char *name(int day) {
    switch (day) {
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    case 5: return "five";
    default: return "other";
    }
}

APART static int weight(int kind, int otherwise) {
    switch (kind) {
    case -2: return -300;
    case -1: return 7;
    case 0: return 0;
    case 1: return 129;
    }
    return otherwise * 2;
}

APART static int sparse_weight(int kind, int otherwise) {
    switch (kind) {
    case 0: return 4;
    case 1: return 9;
    case 3: return 2;
    case 4: return 8;
    }
    return otherwise;
}

int main(void) {
    static const char *const names[] = {"other", "other", "other", "other", "one", "two", "three", "other", "five", "other"};
    static const int weights[] = {-6, -300, 7, 0, 129, 4, 6, 8, 10, 12}, sparse[] = {-3, -2, -1, 4, 9, 2, 2, 8, 5, 6};
    for (int i = -3; i < 7; i++) {
        assert(strcmp(name(i), names[i + 3]) == 0);
        assert(weight(i, i) == weights[i + 3] && sparse_weight(i, i) == sparse[i + 3]);
    }
}
