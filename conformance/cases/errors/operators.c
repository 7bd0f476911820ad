/* The operands that each operator takes (C11 6.5). */
struct point { int x, bit : 1; } point, *pointer, make(void);
struct opaque *opaque;
union empty {} *empty;
int i, *p, array[2];
double d, *q;
void nothing(void);

void f(void) {
    register int r;
    i = point + 1; /* test: error */ // `+` cannot take
    i = d % 2; /* test: error */ // `%` cannot take
    i = d << 1; /* test: error */ // `<<` cannot take
    i = d & 1; /* test: error */ // `&` cannot take
    p = p + p; /* test: error */ // `+` cannot take
    p = 1 - p; /* test: error */ // `-` cannot take
    p = p * 2; /* test: error */ // `*` cannot take
    i = p - q; /* test: error */ // `-` cannot take
    i = p < d; /* test: error */ // `<` cannot take
    i = point == point; /* test: error */ // `==` cannot take
    i = empty - empty; /* test: error */ // no size
    opaque++; /* test: error */ // incomplete type
    i = ~d; /* test: error */ // `~` cannot take
    p = -p; /* test: error */ // `-` cannot take
    i = !point; /* test: error */ // `!` cannot take
    i = point && 1; /* test: error */ // a number or a pointer is needed
    i = point ? 1 : 2; /* test: error */ // a number or a pointer is needed
    i = i ? point : 2; /* test: error */ // `?:` cannot take
    i = i ? p : d; /* test: error */ // `?:` cannot take
    i = *i; /* test: error */ // needs a pointer
    i = i[0]; /* test: error */ // only an array or a pointer
    i = p[d]; /* test: error */ // an index must be an integer
    i = pointer.x; /* test: error */ // not a structure
    i = point->x; /* test: error */ // needs a pointer
    i = point.y; /* test: error */ // has no member `y`
    i = opaque->x; /* test: error */ // incomplete type
    *opaque; /* test: error */ // incomplete type
    p = &1; /* test: error */ // only a value
    p = &make().x; /* test: error */ // only a value
    p = &point.bit; /* test: error */ // a bit-field has no address
    p = &r; /* test: error */ // `register` variable has no address
    i = sizeof *opaque; /* test: error */ // incomplete type
    i = sizeof point.bit; /* test: error */ // cannot take a bit-field
    i = _Alignof(struct opaque); /* test: error */ // incomplete type
    i = (int)point; /* test: error */ // cannot be cast
    point = (struct point)1; /* test: error */ // cannot be cast
    p = (int[2])p; /* test: error */ // cannot be cast
    p = (int *)d; /* test: error */ // cannot be cast
    d = (double)p; /* test: error */ // cannot be cast
    i = (int)nothing(); /* test: error */ // has no value
    i = nothing(); /* test: error */ // has no value
    i = _Generic(d, int: 1); /* test: error */ // has no choice
    i = _Generic(i, int: 1, signed: 2); /* test: error */ // two choices
    i = _Generic(i, default: 1, default: 2); /* test: error */ // a second `default`
    i = _Generic(i, void: 1, default: 2); /* test: error */ // no fixed size
    i = __builtin_offsetof(struct point, bit); /* test: error */ // cannot take a bit-field
    i = __builtin_offsetof(struct point, x[1]); /* test: error */ // can index only an array
}
