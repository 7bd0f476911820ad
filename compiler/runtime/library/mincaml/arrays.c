/* MinCaml's Array.make. The caller stores the length. */
#include "mincaml.h"

enum { MAX_ARRAY_BYTES = 0x7ff00000 };

/* Allocates an array and returns the place of its elements. An empty array has a granule for them too, so that its
   address lies inside it. */
INLINE void *make(size_t length, size_t element_size, enum kind kind, void **end) {
    if (length > MAX_ARRAY_BYTES / element_size) __mincaml_fail("Array.make: out of memory\n");
    size_t size = GRANULE + ((length * element_size + !length + GRANULE - 1) & -GRANULE);
    word *header = (word *)__mincaml_allocate(size) - 1;
    *header = size | kind;
    *end = (char *)header + size;
    return (char *)header + GRANULE;
}

/* This fills the padding too, since the collector reads it. */
void *__mincaml_make_words(u32 value, size_t length, enum kind kind) {
    void *end;
    word *first = make(length, sizeof value, kind, &end), *next = first;
    do next[0] = next[1] = value;
    while ((next += 2) != end);
    return first;
}

void *__mincaml_make_floats(double value, size_t length) {
    void *end;
    double *first = make(length, sizeof value, PLAIN, &end), *next = first;
    do *next = value;
    while (++next != end);
    return first;
}
