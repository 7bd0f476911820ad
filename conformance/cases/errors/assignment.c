/* What may be assigned, and from what (C11 6.5.16). */
struct point { int x; } point, make(void);
struct other { int x; } other;
struct fixed { const int x; } fixed;
const int constant = 1, *to_constant;
int i, *p, array[2];
enum { RED };

void f(void) {
    1 = i; /* test: error */ // cannot be changed
    i + 1 = 2; /* test: error */ // cannot be changed
    RED = 1; /* test: error */ // cannot be changed
    (char)i = 1; /* test: error */ // cannot be changed
    i++ ++; /* test: error */ // cannot be changed
    make().x = 1; /* test: error */ // cannot be changed
    f = 0; /* test: error */ // cannot be changed
    array = p; /* test: error */ // an array cannot be assigned
    constant = 2; /* test: error */ // is `const`
    --*to_constant; /* test: error */ // is `const`
    fixed = fixed; /* test: error */ // has a `const` member
    *(void *)p = 1; /* test: error */ // incomplete type
    point = other; /* test: error */ // has the wrong type
    i = point; /* test: error */ // has the wrong type
    p = 1.0; /* test: error */ // has the wrong type
    p *= 2; /* test: error */ // `*` cannot take
    point++; /* test: error */ // `++` cannot take
}
