int outside(int value);
double outside_double(int tag, double value);

int sum_list(int count, __builtin_va_list rest) {
    int total = 0;
    for (; count > 0; count--) total = total * 10 + __builtin_va_arg(rest, int);
    return total;
}

int sum(int count, ...) {
    __builtin_va_list rest;
    int total;
    __builtin_va_start(rest, count);
    total = sum_list(count, rest);
    __builtin_va_end(rest);
    return total;
}

// Each decimal digit of `kinds`, from the lowest, gives the type of one argument.
double mixed(int kinds, ...) {
    __builtin_va_list rest;
    double total = 0;
    __builtin_va_start(rest, kinds);
    for (; kinds > 0; kinds /= 10) {
        total *= 3;
        if (kinds % 10 == 1) total += __builtin_va_arg(rest, int);
        else if (kinds % 10 == 2) total += __builtin_va_arg(rest, double);
        else if (kinds % 10 == 3) total += __builtin_va_arg(rest, long long);
        else total += *__builtin_va_arg(rest, char *);
        outside_double(kinds, total);
    }
    __builtin_va_end(rest);
    return total;
}

int twice(int count, ...) {
    __builtin_va_list rest;
    __builtin_va_list copy;
    int total;
    __builtin_va_start(rest, count);
    total = __builtin_va_arg(rest, int);
    __builtin_va_copy(copy, rest);
    total = total * 10 + __builtin_va_arg(rest, int);
    total = total * 10 + __builtin_va_arg(rest, int);
    total = total * 10 + __builtin_va_arg(copy, int);
    __builtin_va_end(copy);
    __builtin_va_end(rest);
    __builtin_va_start(rest, count);
    total = total * 10 + __builtin_va_arg(rest, int);
    __builtin_va_end(rest);
    return total + count;
}

// rule: The unnamed arguments come in order, from the registers and then from the stack.
// try: (1)
int in_order(int x) {
    outside(sum(0));
    outside(sum(3, x, 2, 3));
    outside(sum(4, x, 2, 3, 4));
    return sum(8, x, 2, 3, 4, 5, 6, 7, 8);
}

// rule: An unnamed argument of eight bytes is aligned to eight.
// try: (7, 0.1, 5000000000)
double aligned(int n, double x, long long wide) {
    mixed(2, x);
    mixed(121, n, x, n);
    mixed(31131, n, wide, n, n, wide);
    return mixed(24242, x, "A", x, "B", x);
}

// rule: An unnamed `char` or `short` is passed as an `int`, and a `float` as a `double`.
// try: (-3, 60000, 0.1)
double promoted(char small, unsigned short half, float x) { return mixed(2112, x, small, half, x); }

// rule: A list of arguments can be copied, and begun again.
// try: (4)
int read_twice(int x) { return twice(0, x, 5, 6); }

// rule: Calls of variadic functions nest.
// try: (2)
int nested(int x) { return sum(5, x, sum(1, 3), 4, sum(5, 0, 0, 0, 0, 5), 6); }
