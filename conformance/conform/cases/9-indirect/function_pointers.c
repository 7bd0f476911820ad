int outside(int value);
int outside_six(int first, int second, int third, int fourth, int fifth, int sixth);

struct method { char tag; int (*apply)(int x, int y); };

int sum(int x, int y) { return x + y; }
int difference(int x, int y) { return x - y; }
int product(int x, int y) { return x * y; }
double halved(double x) { return x / 2; }

int (*operations[3])(int x, int y) = {sum, difference, product};
int (*hook)(int value) = outside;
int (*six_hook)(int first, int second, int third, int fourth, int fifth, int sixth) = outside_six;
double (*real_hook)(double x) = halved;

// rule: A call through a pointer reaches the function that it points to, and comes back.
// try: (0, 7, 3) (1, 7, 3) (2, 7, 3)
int from_table(int which, int x, int y) { return operations[which](x, y) + 1; }

// rule: `&` and `*` change nothing about a function.
// try: (0) (1)
int spellings(int which) {
    int (*chosen)(int x, int y) = which ? &sum : difference;
    return chosen(9, 2) * 100 + (*chosen)(5, 1);
}

int fold(int (*combine)(int x, int y), int start, int count) {
    for (; count > 0; count--) start = combine(start, count);
    return start;
}

// rule: A pointer to a function is passed as any word is, and survives the calls through it.
// try: (0, 5) (2, 5)
int passed(int which, int count) { return fold(operations[which], 1, count); }

int last_call(int (*function)(int x, int y), int x, int y) { return function(y, x); }

// rule: Setting up the arguments does not destroy the pointer, though it came in an argument register.
// try: (1, 10, 3)
int pointer_in_argument(int which, int x, int y) { return last_call(operations[which], x, y); }

// rule: The pointer survives the calls within the arguments.
// try: (1, 10)
int pointer_survives(int which, int x) { return operations[which](hook(x), operations[which + 1](outside(2), 3)); }

// rule: The arguments survive a call that works out the pointer.
// try: (1, 10)
int arguments_survive(int which, int x) { return operations[outside(which)](x + 1, x * 5); }

// rule: A call through a pointer may change all that any call may, and has stack arguments as any has.
// try: (4, 5)
int like_any_call(int x, int y) {
    int kept = x * y;
    int result = hook(x) + six_hook(1, 2, 3, x, y, kept);
    return result * 100 + kept + y;
}

// rule: A call through a pointer converts its arguments, and returns floating point as any call does.
// try: (7)
double converts(int x) { return real_hook(x) + x; }

// rule: Pointers to functions can be stored in structures, compared and tested.
// try: (0) (2)
int stored(int which) {
    struct method entry;
    struct method *p = &entry;
    entry.tag = 1;
    entry.apply = 0;
    if (!entry.apply) entry.apply = operations[which];
    return p->apply(6, 7) * 100 + (p->apply == product) * 10 + (p->apply != sum) + entry.tag;
}
