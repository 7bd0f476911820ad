/* Searching and sorting (C11 7.22.5).

   qsort is a merge sort: it compares least, has no bad inputs, and keeps equal elements in their order, as
   glibc's does. If there is no memory for merging, it is a heap sort. */
#include <stdlib.h>
#include <string.h>

#include "../internal.h"

typedef int (*comparison)(const void *, const void *);

struct sorting {
    size_t size;
    comparison compare;
    char *spare; /* room for half of the elements */
    bool in_words;
};

enum element { ONE_WORD, TWO_WORDS, WORDS, BYTES };

INLINE void copy_element(char *to, const char *from, size_t size, enum element kind) {
    if (kind == ONE_WORD) *(word *)to = *(const word *)from;
    else if (kind == TWO_WORDS) *(word *)to = *(const word *)from, ((word *)to)[1] = ((const word *)from)[1];
    else if (kind == BYTES) memcpy(to, from, size);
    else for (const char *end = from + size; from != end; from += 4, to += 4) *(word *)to = *(const word *)from;
}

/* Merges two neighbouring runs. The left run first moves out of the way, so the merged elements never overtake the
   right run. */
INLINE void merge(const struct sorting *sorting, char *to, char *right, char *end, enum element kind) {
    size_t size = kind == ONE_WORD ? 4 : kind == TWO_WORDS ? 8 : sorting->size;
    comparison compare = sorting->compare;
    char *left = sorting->spare, *left_end = left;
    for (char *from = to; from != right; from += size, left_end += size) copy_element(left_end, from, size, kind);
    for (;;) {
        if (compare(left, right) <= 0) {
            copy_element(to, left, size, kind);
            to += size, left += size;
            if (left == left_end) return;
        } else {
            copy_element(to, right, size, kind);
            to += size, right += size;
            if (right == end) break;
        }
    }
    for (; left != left_end; left += size, to += size) copy_element(to, left, size, kind);
}

static void merge_sort(const struct sorting *sorting, char *base, size_t count) {
    size_t half = count / 2;
    char *right = base + half * sorting->size, *end = base + count * sorting->size;
    if (half > 1) merge_sort(sorting, base, half);
    if (count - half > 1) merge_sort(sorting, right, count - half);
    if (!sorting->in_words) merge(sorting, base, right, end, BYTES);
    else if (sorting->size == 4) merge(sorting, base, right, end, ONE_WORD);
    else if (sorting->size == 8) merge(sorting, base, right, end, TWO_WORDS);
    else merge(sorting, base, right, end, WORDS);
}

static NOINLINE void swap(char *a, char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

static NOINLINE void sift_down(char *base, size_t parent, size_t count, size_t size, comparison compare) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && compare(base + child * size, base + (child + 1) * size) < 0) child++;
        if (compare(base + parent * size, base + child * size) >= 0) return;
        swap(base + parent * size, base + child * size, size);
    }
}

static void heap_sort(char *base, size_t count, size_t size, comparison compare) {
    for (size_t parent = count / 2; parent-- > 0;) sift_down(base, parent, count, size, compare);
    while (--count > 0) {
        swap(base, base + count * size, size);
        sift_down(base, 0, count, size, compare);
    }
}

void qsort(void *base, size_t count, size_t size, comparison compare) {
    if (count < 2 || size == 0) return;
    double nearby[64];
    size_t needed = count / 2 * size;
    char *spare = needed <= sizeof nearby ? (char *)nearby : malloc(needed);
    if (!spare) {
        heap_sort(base, count, size, compare);
        return;
    }
    struct sorting sorting = {size, compare, spare, ((u32)base | size) % 4 == 0};
    merge_sort(&sorting, base, count);
    if (needed > sizeof nearby) free(spare);
}

static struct closure {
    int (*compare)(const void *, const void *, void *);
    void *argument;
} current_closure;

/* The comparison may sort too, or let another thread do so. The closure is therefore put back after each call. */
static int compare_with_argument(const void *a, const void *b) {
    struct closure own = current_closure;
    int order = own.compare(a, b, own.argument);
    current_closure = own;
    return order;
}

void qsort_r(void *base, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
    void *argument) {
    current_closure = (struct closure){compare, argument};
    qsort(base, count, size, compare_with_argument);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size, comparison compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        char *element = (char *)base + middle * size;
        int order = compare(key, element);
        if (order == 0) return element;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return NULL;
}
