int outside(int value);

char bytes[4] = {-128, -1, 127, 1};
unsigned char unsigned_bytes[4] = {128, 255, 127, 1};
short halves[3] = {-32768, -2, 32767};
unsigned short unsigned_halves[3] = {32768, 65534, 7};
char one_byte = -3;
int after_byte = 305419896;
short one_half = -300;

// rule: A plain `char` is signed, so a load extends its sign.
// try: (0) (1) (2)
int load_char(int i) { return bytes[i]; }

// rule: A load of an `unsigned char` extends with zeros.
// try: (0) (1) (2)
int load_unsigned_char(int i) { return unsigned_bytes[i]; }

// rule: A load of a `short` extends its sign.
// try: (0) (1) (2)
int load_short(int i) { return halves[i]; }

// rule: A load of an `unsigned short` extends with zeros.
// try: (0) (1) (2)
int load_unsigned_short(int i) { return unsigned_halves[i]; }

// rule: A narrow store changes only its own bytes.
// try: (1, 305419896) (0, -1)
int narrow_stores(int i, int x) {
    bytes[i] = x;
    halves[i] = x;
    one_byte = x;
    outside(bytes[0] + bytes[1] * 3 + bytes[2] * 5 + bytes[3] * 7);
    outside(halves[0] + halves[1] * 3 + halves[2] * 5);
    return after_byte + one_byte + one_half;
}

// rule: Assignment to a narrow local keeps only the bits that fit.
// try: (127) (128) (255) (256) (32768) (65537) (-129)
int narrow_locals(int x) {
    char small = x;
    unsigned char positive = x;
    short half = x;
    unsigned short positive_half = x;
    outside(small);
    outside(positive);
    outside(half);
    return positive_half;
}

// rule: The value of an assignment is that of its narrow target.
// try: (200) (70000)
int assignment_value(int x) { char small; unsigned short half; int y = (small = x); return y * 100000 + (half = x); }

// rule: `++` and `+=` wrap within a narrow type.
// try: (127, 255, 32767, 65535) (-128, 0, -1, 0)
int wraps(char small, unsigned char positive, short half, unsigned short positive_half) {
    outside(++small);
    outside(positive++);
    outside(positive);
    outside(half += 2);
    positive_half -= 3;
    return positive_half;
}

// rule: Narrow operands are promoted to `int`, so their results do not wrap.
// try: (200, 100) (0, 255)
int promoted(unsigned char x, unsigned char y) {
    outside(x + y);
    outside(x - y < 0);
    outside(~x);
    outside(-y);
    return x << 4;
}

// rule: A shift or a division of a narrow value sees its sign, or its lack of one.
// try: (-100, 65000) (100, 3)
int narrow_shifts(char x, unsigned short y) {
    outside(x >> 2);
    outside(y >> 3);
    outside(x / 8);
    x >>= 1;
    return x + y / -2;
}

char as_char(int x) { return x; }
unsigned short as_unsigned_short(int x) { return x; }
int takes_narrow(char x, unsigned char y, short z) { return x + y * 1000 + z * 10000; }

// rule: An argument is converted to the type of its parameter, and a result to the type of its function.
// try: (511) (98432)
int converted(int x) { outside(as_char(x)); outside(as_unsigned_short(-x)); return takes_narrow(x, x, x); }

// rule: A cast within an expression cuts and extends the value.
// try: (384) (-40000)
int casts(int x) { return (char)x + (unsigned char)x * 3 + (short)x * 5 + (unsigned short)(char)x * 7; }

// rule: Adding to a pointer counts elements of its own type.
// try: (2)
int strides(int i) {
    short *half = halves + i;
    unsigned char *byte = unsigned_bytes;
    byte++;
    return (half - halves) + (int)((char *)half - (char *)halves) * 10 + *byte * 100 + *--half * 10000;
}

// rule: The lowest byte of a word comes first in memory.
// try: (305419896, 0) (305419896, 3) (-2, 1)
int byte_order(int x, int i) { unsigned char *p = (unsigned char *)&x; p[2] = 0; return p[i] + x / 2; }

// rule: Locals of every size are aligned, and keep apart.
// try: (-5)
int mixed_locals(int x) {
    char first[3];
    int word = x;
    char second = 2;
    short third[3];
    int *p = &word;
    int i;
    for (i = 0; i < 3; i++) { first[i] = outside(x + i); third[i] = outside(x * 1000 - i); }
    return first[0] + first[2] * 3 + *p * 5 + second * 7 + third[0] * 11 + third[2] * 13;
}

// rule: A condition on a narrow value looks only at the bits that fit.
// try: (256) (65536) (257)
int narrow_truth(int x) { char small = x; return (small ? 1 : 0) + !(short)x * 10 + ((unsigned char)x == 1) * 100; }
