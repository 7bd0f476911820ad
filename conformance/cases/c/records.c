/* Structures and unions: members, copies, and passing by value. */
#include <assert.h>
#include <stddef.h>

struct point { int x, y; };
struct odd { char bytes[7]; };
struct mixed { char tag; double real; short tail; };
struct shape { int kind; union { struct { short width, height; }; int radius; }; };
struct text { int length; char letters[]; };
struct nothing {};

static_assert(sizeof(struct mixed) == 24 && offsetof(struct mixed, real) == 8 && _Alignof(struct mixed) == 8, "");
static_assert(offsetof(struct shape, height) == 6 && sizeof(struct text) == 4 && offsetof(struct odd, bytes[3]) == 3, "");
static_assert((size_t) & ((struct mixed *)0)->tail == 16, "the old way to write offsetof");

static struct point flip(struct point p) { return (struct point){p.y, p.x}; }
static struct point flip_twice(struct point p) { return flip(flip(p)); }
static struct odd spell(void) { return (struct odd){"letters"}; }
static struct point flip_at(const struct point *p) { return (struct point){p->y, p->x}; }

static double spread(char first, struct mixed m, struct nothing n, struct odd o, float last) {
    m.real += first + m.tail + o.bytes[6] + last;
    return m.real;
}

int main(void) {
    struct point a = {1, 2}, b, c;
    c = b = flip(a);
    assert(b.x == 2 && c.y == 1 && flip_twice(a).y == 2 && (a.x ? a : b).y == 2 && (c = a).x == 1);
    a = flip_at(&a);
    assert(a.x == 2 && a.y == 1);
    a = (struct point){a.y, a.x};
    assert(a.x == 1 && a.y == 2 && spell().bytes[1] == 'e');

    struct mixed m = {'m', 0.5, 2};
    assert(spread(1, m, (struct nothing){}, spell(), 0.25f) == 3.75 + 's' && m.real == 0.5);

    struct shape shape = {.width = 3, .height = 4};
    assert(shape.radius == 0x40003);
    union { float real; unsigned bits; unsigned char bytes[4]; } pun = {1.0f};
    assert(pun.bits == 0x3f800000 && pun.bytes[3] == 0x3f);

    struct point;
    struct outer { struct point *inner; } outer;
    struct point { char only; } inner = {9};
    outer.inner = &inner;
    assert(outer.inner->only == 9);
    return 0;
}
