int front = 11;
int huge[30000];
int between = 22;
int wide[3][9000];
int back = 33;

// rule: An element may lie further from the start of its array than an instruction can reach.
// try: (5)
int far_stores(int x) {
    huge[0] = x;
    huge[8191] = x + 1;
    huge[8192] = x + 2;
    huge[16383] = x + 3;
    huge[16384] = x + 4;
    huge[24576] = x + 5;
    huge[29999] = x + 6;
    return front + between + back;
}

// rule: A variable index reaches the element that a large constant one did.
// try: (0) (8191) (8192) (16383) (16384) (24576) (29999) (1)
int far_element(int i) { return huge[i]; }

// rule: A large constant index reaches the element that a variable one did.
// try: (9000, 70)
int far_loads(int i, int x) { huge[i] = x; huge[i * 3] = x + 1; return huge[9000] * 100 + huge[27000]; }

int through(int *p) { return p[8191] + p[8192] * 10 + p[-8192] * 100 + *(p + 16384) * 1000; }

// rule: An offset from a pointer may be too large for an instruction, in either direction.
// try: (8192)
int far_from_pointer(int i) { return through(huge + i); }

// rule: A row may be larger than an instruction can add.
// try: (0, 8999) (1, 0) (2, 8999)
int far_rows(int row, int column) {
    wide[row][column] = row + 1;
    return wide[0][8999] * 100 + wide[1][0] * 10 + wide[2][8999];
}

// rule: The difference of two pointers may be large.
// try: (29999, 1) (2, 25000)
int far_apart(int i, int j) { return &huge[i] - &huge[j]; }
