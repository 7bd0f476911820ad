// rule: `while` runs its body until the condition is zero.
int sum_to_ten() { int i = 1; int total = 0; while (i <= 10) { total = total + i; i = i + 1; } return total; }

// rule: `while` tests its condition before the first round.
int no_rounds() { int i = 5; int total = 7; while (i < 5) { total = total + 100; i = i + 1; } return total; }

// rule: `while` takes any value but zero as true.
int counts_up_to_zero() { int i = -4; int rounds = 0; while (i) { rounds = rounds + 1; i = i + 1; } return rounds; }

// rule: A loop can count down past zero.
int counts_down() { int i = 3; int total = 0; while (i >= -2) { total = total * 3 + i; i = i - 1; } return total; }

// rule: The body of a loop may be one statement without braces.
int without_braces() { int x = 1; while (x < 100000) x = x * 3; return x; }

// rule: Each loop within another has labels of its own.
int nested() {
    int i = 0;
    int j = 0;
    int total = 0;
    while (i < 5) {
        j = 0;
        while (j < i) { total = total * 2 + j; j = j + 1; }
        j = 3;
        while (j > i) { total = total + 100; j = j - 1; }
        i = i + 1;
    }
    return total;
}

// rule: An `if` within a loop goes on with that loop.
int collatz() {
    int x = 27;
    int steps = 0;
    while (x != 1) {
        if (x % 2 == 0) x = x / 2; else x = 3 * x + 1;
        steps = steps + 1;
    }
    return steps;
}

// rule: A `return` within loops leaves the whole function.
int returns_from_loops() {
    int i = 1;
    while (1) {
        int j = 1;
        while (j < i) {
            if (i * j == 391) return i * 100 + j;
            j = j + 1;
        }
        i = i + 1;
    }
    return 0;
}

// rule: The whole condition is worked out again before each round.
int changing_condition() {
    int i = 0;
    int limit = 30;
    while ((i = i + 2) < limit && limit != 22 || i == 18) limit = limit - 1;
    return i * 100 + limit;
}

// rule: Values that change places in each round do not overwrite each other.
int fibonacci() {
    int older = 0;
    int newer = 1;
    int rounds = 45;
    while (rounds > 0) {
        int next = older + newer;
        older = newer;
        newer = next;
        rounds = rounds - 1;
    }
    return older;
}

// rule: A local that is declared in a loop is set afresh in each round, and takes no new room.
int local_in_loop() {
    int i = 0;
    int total = 0;
    while (i < 3000) {
        int fresh = 1;
        fresh = fresh + i % 7;
        total = total + fresh;
        i = i + 1;
    }
    return total;
}

// rule: A value that is set before a loop and read after it survives the loop.
int lives_through() {
    int kept = 123456;
    int step = 7;
    int x = 1071;
    int y = 462;
    while (y != 0) {
        int rest = x % y + step * 0;
        x = y;
        y = rest;
    }
    return kept + x;
}
