int outside(int value);

struct three { char bytes[3]; };
struct six { short halves[3]; };
struct seven { char bytes[7]; };
struct pair { int first; int second; };
struct block { int words[40]; char last; };
struct holder { char before; struct three inner; char after; };

struct three triples[3] = {{{1, 2, 3}}, {{4, 5, 6}}, {{7, 8, 9}}};
struct six sixes[3] = {{{1, 2, 3}}, {{4, 5, 6}}, {{7, 8, 9}}};
struct seven sevens[4];
struct pair current = {1, 2};
struct block stored;

struct pair make(int first, int second) { struct pair made; made.first = first; made.second = second; return made; }
struct pair crossed(struct pair *p) { struct pair made; made.first = p->second; made.second = p->first; return made; }
struct pair added(struct pair x, struct pair y) { x.first += y.first; x.second += y.second; return x; }
int spoils(struct block copy) {
    int old = copy.words[39];
    copy.words[39] = 0;
    copy.words[0] = 0;
    return old + copy.last;
}
int after_change(struct pair copy) { current.first = 100; return copy.first; }

// rule: Assignment copies a structure of three bytes to any address, and no byte more.
// try: (1, 0) (0, 2) (2, 1)
int copies_bytes(int to, int from) {
    int total = 0;
    int i;
    triples[to] = triples[from];
    for (i = 0; i < 9; i++) total = total * 7 + triples[i / 3].bytes[i % 3];
    return total;
}

// rule: Assignment copies a structure that is aligned only to two bytes, and no byte more.
// try: (0, 1) (1, 2) (2, 0)
int copies_halves(int to, int from) {
    int total = 0;
    int i;
    sixes[to] = sixes[from];
    for (i = 0; i < 9; i++) total = total * 7 + sixes[i / 3].halves[i % 3];
    return total;
}

int sum_seven(int start, struct seven x) {
    int i;
    for (i = 0; i < 7; i++) start = start * 5 + x.bytes[i];
    return start;
}

int sum_six(struct six x, struct three y) {
    return x.halves[0] + x.halves[1] * 10 + x.halves[2] * 100 + y.bytes[2] * 1000;
}
struct seven seven_at(int i) { return sevens[i]; }

// rule: A structure at an address that is no multiple of four can be copied, passed and returned.
// try: (0) (1) (2) (3)
int misaligned(int i) {
    struct seven copy;
    int k;
    for (k = 0; k < 28; k++) sevens[k / 7].bytes[k % 7] = k - 9;
    copy = sevens[i];
    outside(sum_seven(1, copy));
    outside(sum_seven(2, sevens[i]));
    sevens[3 - i] = seven_at(i);
    outside(sum_seven(sevens[1].bytes[0] + sevens[2].bytes[6], sevens[3 - i]));
    return sum_six(sixes[i % 3], triples[i % 3]);
}

// rule: Assignment to a member that is a structure leaves its neighbours alone.
// try: (2)
int copies_member(int i) {
    struct holder outer;
    outer.before = 1;
    outer.after = 2;
    outer.inner = triples[i];
    return outer.before * 1000 + outer.inner.bytes[0] * 100 + outer.inner.bytes[2] * 10 + outer.after;
}

// rule: Assignment copies all of a large structure, and a callee changes only its own copy.
// try: (5)
int copies_block(int x) {
    struct block local;
    int total;
    int i;
    for (i = 0; i < 40; i++) local.words[i] = x + i;
    local.last = 77;
    stored = local;
    local.words[20] = 0;
    total = spoils(stored);
    for (i = 0; i < 40; i++) total += stored.words[i] * (i + 1);
    return total + stored.last;
}

// rule: A result is not written over the variable that the callee is still reading.
int result_overlaps() { current = crossed(&current); return current.first * 10 + current.second; }

// rule: An argument is copied at the call, so a later change of the original does not show.
int copied_at_call() { return after_change(current); }

// rule: The result of each call has room of its own until it has been used.
// try: (1, 20)
int nested_results(int x, int y) {
    struct pair sum = added(make(x, y), added(make(300, 4000), make(outside(50000), y)));
    return sum.first * 3 + sum.second + make(x, 7).second * make(8, y).first;
}

// rule: A caller gives room for a structure result even if it does not want it.
// try: (3)
int ignores_result(int x) { make(x, x); return x; }

struct pair fibonacci(int n) {
    struct pair last;
    if (n == 0) return make(0, 1);
    last = fibonacci(n - 1);
    return make(last.second, last.first + last.second);
}

// rule: The address for a structure result survives the calls that the function makes.
// try: (20)
int recursive_results(int n) { return fibonacci(n).first; }

// rule: `?:` and a chain of assignments work on structures.
// try: (0) (1)
int chosen(int which) {
    struct pair x = make(1, 2);
    struct pair y = make(3, 4);
    struct pair z;
    current = z = which ? x : y;
    return current.first * 10 + z.second;
}
