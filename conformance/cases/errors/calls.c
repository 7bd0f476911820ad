/* Calls (C11 6.5.2.2), variable arguments and built-in functions. */
#include <stdarg.h>

struct opaque returns_opaque(void);
struct point { int x; } point;
int i, two(int, int), some(int, ...), takes_opaque(struct opaque);
void nothing(void);

void f(int n) {
    va_list list;
    i(); /* test: error */ // only a function can be called
    two(1); /* test: error */ // takes 2 arguments, but is given 1
    two(1, 2, 3); /* test: error */ // takes 2 arguments, but is given 3
    some(); /* test: error */ // takes at least 1 argument
    two(point, 2); /* test: error */ // argument 1 has the wrong type
    some(1, nothing()); /* test: error */ // has no value
    returns_opaque(); /* test: error */ // incomplete type
    takes_opaque(1); /* test: error */ // incomplete type
    va_start(list, n); /* test: error */ // needs a function with `...`
    va_arg(i, int); /* test: error */ // a `va_list` is needed
    va_arg(list, void); /* test: error */ // no argument can have the type
    __builtin_clz(); /* test: error */ // takes 1 argument
    __builtin_isnan(point); /* test: error */ // a number is needed
    __builtin_add_overflow(1, 2, i); /* test: error */ // a pointer to an integer
    __builtin_choose_expr(i, 1, 2); /* test: error */ // must be a constant
}
