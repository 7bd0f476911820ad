/* Arms of a switch that choose the next arm, and loads that only some ways into a join have made. */
#include <assert.h>

enum { SPACE, WORD, QUOTE, ESCAPE, BAD };

__attribute__((noinline)) static int count_words(const char *text, int state) {
    int words = 0;
    for (; *text && state != BAD; text++) {
        switch (state) {
        case SPACE:
            if (*text != ' ') state = *text == '"' ? QUOTE : WORD, words++;
            break;
        case WORD:
            if (*text == ' ') state = SPACE;
            else if (__builtin_expect(*text == '"', 0)) state = BAD;
            break;
        case QUOTE:
            if (*text == '\\') state = ESCAPE;
            else if (*text == '"') state = SPACE;
            break;
        case ESCAPE: state = QUOTE; break;
        }
    }
    return 10 * words + state;
}

__attribute__((noinline)) static int larger_child(const signed char *heap, int child, int size) {
    if (child < size && heap[child + 1] > heap[child]) child++;
    return heap[child];
}

int main(void) {
    assert(count_words("one \"two \\\" too\" three", SPACE) == 30 + WORD);
    assert(count_words("a b\"c d", SPACE) == 20 + BAD);
    assert(count_words("\" x\" y \"\\", ESCAPE) == 20 + ESCAPE);
    assert(count_words("anything", 9) == 9);
    const signed char heap[] = {0, -5, -3, -4};
    assert(larger_child(heap, 1, 3) == -3 && larger_child(heap, 2, 3) == -3 && larger_child(heap, 3, 3) == -4);
}
