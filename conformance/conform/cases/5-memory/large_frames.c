int outside(int value);
int outside_six(int first, int second, int third, int fourth, int fifth, int sixth);

void fill(int *values, int count, int step) {
    int i;
    for (i = 0; i < count; i += step) values[i] = i;
    values[count - 1] = -count;
}

// rule: A frame of a few thousand bytes has room for all its locals.
// try: (3)
int medium(int x) {
    int values[1000];
    fill(values, 1000, 1);
    return outside(x) + values[0] + values[500] + values[999] + values[x];
}

// rule: A frame may be just under 32,768 bytes, the most that an instruction can add.
// try: (64)
int just_under(int x) {
    int values[8180];
    fill(values, 8180, 64);
    return outside(x) + values[x] + values[8179];
}

// rule: A frame may be just over 32,768 bytes, the most that an instruction can add.
// try: (64)
int just_over(int x) {
    int values[8192];
    fill(values, 8192, 64);
    return outside(x) + values[x] + values[8191];
}

// rule: An offset from 32,768 to 65,535 does not fit in an instruction, which would take it as negative.
// try: (7)
int under_65536(int x) {
    int before = x + 1;
    int values[12000];
    int after = x + 2;
    fill(values, 12000, 500);
    values[9000] = outside(x);
    values[8192] = before;
    fill(&before, 1, 1);
    fill(&after, 1, 1);
    return values[9000] + values[8192] * 10 + values[11999] + values[500] + before + after;
}

// rule: A function that calls nothing may have a large frame too.
// try: (0, 5) (17999, 6)
int leaf(int i, int x) {
    int values[18000];
    values[0] = 1;
    values[17999] = 2;
    values[16384] = 3;
    values[i] = x;
    return values[0] * 100 + values[17999] * 10 + values[16384];
}

// rule: Stack arguments, incoming and outgoing, are found in a frame of over 65,536 bytes.
// try: (1, 2, 3, 4, 5, 6)
int with_arguments(int p1, int p2, int p3, int p4, int p5, int p6) {
    int first[20000];
    int kept = p5 * 100;
    int second[9000];
    fill(first, 20000, 1000);
    fill(second, 9000, 1000);
    first[p6] = outside_six(p6, p5, p4, p3, p2, p1);
    second[p5] = outside_six(first[19999], second[8999], first[17000], second[8000], p6, kept);
    return first[6] + second[5] + kept + p6 * 1000 + first[0] + second[0];
}

// rule: Each `return` gives back all of a large frame, and each activation has its own.
// try: (3)
int recursive(int n) {
    int values[25000];
    fill(values, 25000, 5000);
    values[24000] = n;
    if (n == 0) return values[24999];
    values[1] = recursive(n - 1);
    return values[1] + values[24000] * 10 + values[20000];
}
