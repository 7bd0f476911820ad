int outside(int value);

struct point { int x; int y; };
struct mixed { char small; long long wide; unsigned short half; struct point corner; char tail[3]; };
struct node { char tag; struct node *next; int value; };
struct far { char first; int filler[9000]; short last; };
union word { unsigned whole; unsigned short halves[2]; unsigned char bytes[4]; };
union wide { long long both; int words[2]; };

struct mixed start = {-2, 5000000000LL, 60000, {3, -4}, {5, 6, -7}};
struct point path[3] = {{1, 2}, {3, 4}, {5, 6}};
struct far distant[2];

// rule: An initialiser skips the padding between members.
long long initialised() {
    return start.small + start.wide + start.half * 3 + start.corner.x * 5 + start.corner.y * 7 + start.tail[2] * 11;
}

// rule: Each member has a place of its own, and a store to it leaves the others alone.
// try: (-1) (305419896)
long long separate(int x) {
    struct mixed local;
    local.tail[0] = 1;
    local.corner.y = 2;
    local.corner.x = 3;
    local.wide = 4;
    local.half = x;
    local.small = x;
    local.tail[1] = x;
    outside(0);
    return local.small + local.half * 3 + local.wide * 5 + local.corner.x * 7 + local.corner.y * 11 + local.tail[0];
}

// rule: `->` reaches a member through a pointer, and `++` moves that by a whole structure.
// try: (0) (1)
int through_pointer(int i) {
    struct point *p = &path[i];
    int total = p->x * 10 + (*p).y;
    p++;
    p->y += 10;
    return total * 1000 + p->y * 10 + (p - path);
}

// rule: A member has an address, which is that of its structure and its offset.
int offsets() {
    char *base = (char *)&start;
    outside((char *)&start.wide - base);
    outside((char *)&start.half - base);
    outside((char *)&start.corner.y - base);
    outside(start.tail - base);
    return (char *)(&start + 1) - base;
}

// rule: A pointer within a structure takes an aligned word.
// try: (4)
int linked(int count) {
    struct node nodes[5];
    struct node *head = 0;
    int total = 0;
    int i;
    for (i = 0; i < count; i++) { nodes[i].tag = -i; nodes[i].value = i * 3; nodes[i].next = head; head = &nodes[i]; }
    outside((char *)&nodes[1].value - (char *)nodes);
    outside(head->next->next->value);
    for (; head; head = head->next) total = total * 10 + head->value + head->tag;
    return total;
}

// rule: A member may lie further into its structure than an instruction can reach.
// try: (1, -9) (0, 4)
int far_member(int i, int x) {
    struct far *p = &distant[i];
    p->last = x;
    p->filler[8999] = 7;
    p->first = 2;
    return distant[1].last * 100 + distant[0].last * 10 + distant[i].filler[8999] + distant[1].first;
}

// rule: The members of a union all begin at its start, and the lowest byte comes first.
// try: (2271560481)
unsigned overlaid(unsigned x) {
    union word value;
    value.whole = x;
    outside(value.bytes[0]);
    outside(value.halves[1]);
    value.bytes[1] = 255;
    return value.whole;
}

// rule: The low word of a `long long` comes first in memory.
// try: (-81985529216486896)
int word_order(long long x) { union wide value; value.both = x; outside(value.words[1]); return value.words[0]; }

// rule: An initialiser fills a local structure in order, and the members that it leaves out are zero.
// try: (-9)
long long initialised_local(int x) {
    struct mixed local = {x, 5000000000LL, 7, {x + 1}};
    outside(local.small);
    outside(local.corner.x);
    outside(local.corner.y);
    outside(local.tail[0] + local.tail[2]);
    return local.wide + local.half;
}
