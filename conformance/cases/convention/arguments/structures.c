// A structure is copied: partly into registers, the rest onto the stack. The callee may change its copy.
// test: call pass(3) = -74002

struct small { char tag; short count; };
struct large { int cells[6]; };

int spoil(int bias, struct large l, struct small s) {
    int sum = bias + s.tag * s.count;
    int i;
    for (i = 0; i < 6; i = i + 1) {
        sum = sum * 2 + l.cells[i];
        l.cells[i] = 0;
    }
    return sum;
}

int pass(int x) {
    struct small s;
    struct large l;
    int i;
    s.tag = x;
    s.count = -2;
    for (i = 0; i < 6; i = i + 1) l.cells[i] = x + i;
    return spoil(1, l, s) * 1000 + spoil(2, l, s) + l.cells[5];
}
