// The caller passes the address for the result as a hidden first argument, and the others move up.
// test: call area(2, 3, 7, 9) = 30
// test: call swap_in_place(4, 5) = 54

struct point { int x, y; };
struct box { struct point low, high; };

struct box make(int left, int bottom, int right, int top) {
    struct box b;
    b.low.x = left, b.low.y = bottom, b.high.x = right, b.high.y = top;
    return b;
}

struct point mirrored(const struct point *p) {
    struct point q;
    q.x = p->y;
    q.y = p->x;
    return q;
}

int area(int left, int bottom, int right, int top) {
    struct box b = make(left, bottom, right, top);
    return (b.high.x - b.low.x) * (make(0, 0, 0, top).high.y - b.low.y);
}

// The result must not be built in `p` while the callee still reads it.
int swap_in_place(int x, int y) {
    struct point p;
    p.x = x, p.y = y;
    p = mirrored(&p);
    return p.x * 10 + p.y;
}
