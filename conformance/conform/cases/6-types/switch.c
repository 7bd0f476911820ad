int outside(int value);

// rule: A dense `switch` reaches each case, and takes any value outside them to `default`.
// try: (-2147483648) (-1) (0) (1) (2) (3) (4) (5) (6) (7) (8) (9) (10) (1073741826) (2147483647)
int dense(int x) {
    switch (x) {
    case 1: return outside(11) + 1;
    case 2: return outside(x * 11) + 2;
    case 3: return 33;
    case 4: return outside(x + 40) * 2;
    case 6: return -x;
    case 7: return outside(77) - 3;
    case 8: return outside(x * x) + x;
    default: return 1000;
    }
}

// rule: A dense `switch` may begin below zero.
// try: (-4) (-3) (-2) (-1) (0) (1) (2) (3)
int around_zero(int x) {
    int result = 5;
    switch (x) {
    case -3: result = outside(30); break;
    case -2: result += outside(20); break;
    case -1: result *= outside(10); break;
    case 0: result -= outside(1); break;
    case 1: result = outside(2) * 7; break;
    case 2: result = outside(3) + 9; break;
    }
    return result;
}

// rule: A sparse `switch` compares all 32 bits, with their sign.
// try: (-2147483647) (-70000) (-1) (0) (5) (32768) (-32768) (65541) (1000000) (2147483647) (999999)
int sparse(int x) {
    switch (x) {
    case 1000000: return 1;
    case -70000: return 2;
    case 5: return 3;
    case 2147483647: return 4;
    case 32768: return 5;
    case -1: return 6;
    case -2147483647: return 7;
    }
    return 8;
}

// rule: A case without `break` falls into the next, and `default` may come anywhere.
// try: (0) (1) (2) (3) (4) (5)
int falls_through(int x) {
    int result = 0;
    switch (x) {
    case 0: result += 1;
    case 1: result += 20; break;
    default: result += 300;
    case 2:
    case 3: result += 4000;
    case 4: result += 50000;
    }
    return result;
}

// rule: In a `switch` within a loop, `break` leaves the `switch` and `continue` goes on with the loop.
// try: (7)
int within_loop(int n) {
    int total = 0;
    int i;
    for (i = 0; i < n; i++) {
        switch (i % 3) {
        case 0: continue;
        case 1: total += i; break;
        default: while (1) { total *= 2; break; } total++;
        }
        total += 100;
    }
    return total;
}

// rule: Each `switch` within another has its own cases, and its value is worked out once.
// try: (0, 0) (0, 1) (1, 0) (1, 1) (2, 1)
int nested(int x, int y) {
    int result = 0;
    switch (outside(x)) {
    case 0:
        switch (y) { case 0: result = 1; break; case 2: result = 2; break; default: result = 3; }
        result += 10;
        break;
    case 1:
        switch (y) { case 1: result = 4; }
    case 2: result += 200;
    }
    return result;
}

// rule: A `switch` on a narrow value compares the promoted value.
// try: (-1, 255) (1, 1) (-128, 128)
int on_narrow(char x, unsigned char y) {
    int result = 0;
    switch (x) { case -1: result = 1; break; case 1: result = 2; break; case -128: result = 3; }
    switch (y) { case 255: result += 10; break; case 128: result += 20; }
    return result;
}

// rule: A `switch` on an `unsigned` value puts those with the top bit set above the others.
// try: (0) (7) (2147483648) (4294967295) (3000000000) (100)
int on_unsigned(unsigned x) {
    switch (x) {
    case 0: return 1;
    case 7: return 2;
    case 100000: return 3;
    case 2147483648u: return 4;
    case 3000000000u: return 5;
    case 4294967295u: return 6;
    }
    return 7;
}

// rule: A `switch` on a `long long` compares both words.
// try: (1) (4294967297) (-1) (4294967295)
int on_wide(long long x) {
    switch (x) { case 1: return 1; case 4294967297LL: return 2; case -1: return 3; }
    return 4;
}
