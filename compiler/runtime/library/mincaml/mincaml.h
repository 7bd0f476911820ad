/* What the parts of MinCaml's runtime share. compiler/front/src/mincaml/layout.rs makes the same headers. */
#ifndef MINCAML_H
#define MINCAML_H

#include "../system/system.h"

/* An object is whole granules. Its first word, the header, is its size in bytes plus one of these kinds. */
enum { GRANULE = 8, HEADER = 4 };
enum kind {
    PLAIN,             /* no pointers */
    ARRAY_OF_POINTERS, /* every word after the header and the length */
    RECORD,            /* the upper half of the header counts the pointers that follow it, and is no part of the size */
    UNUSED = 4,        /* no object: the end of a run that was not filled */
};

/* Allocates an object and returns the address after its header. The caller writes the header and every pointer before
   it allocates again. */
void *__mincaml_allocate(size_t size);
_Noreturn void __mincaml_fail(const char *message);

#endif
