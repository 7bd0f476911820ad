/* A compiled regular expression is a program of steps for the matcher in regex_match.c. `a(b|c)*` becomes:

       0 BYTES a       3 CHOICE +3     6 BYTES c        9 JUMP -7
       1 CHOICE +9     4 BYTES b       7 SAVE 3        10 MATCH
       2 SAVE 2        5 JUMP +2       8 CHOICE +2

   Jumps are relative, so the code of any part of the expression can be moved or copied as it is. */
#ifndef REGEX_H
#define REGEX_H

#include <ctype.h>
#include <regex.h>

#include "../internal.h"

enum operation {
    BYTES,          /* takes one byte that is in the set */
    CHOICE,         /* goes on with the next step, and tries the jump afterwards */
    JUMP,
    SAVE,           /* records the position; slots 2n and 2n + 1 are the start and the end of group n */
    BACK_REFERENCE, /* takes the text that a group matched */
    ANCHOR,         /* tests the position; the argument is the character that names the test, such as ^ or < */
    MATCH,
};

typedef struct __regex_step {
    enum operation operation;
    int argument;
    union {
        u32 set[8];
        int choice_number;
    };
} step;

INLINE bool is_in_word(int c) { return isalnum(c) || c == '_'; }

#endif
