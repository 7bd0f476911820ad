// A char or a short travels in a whole word, extended by its sign or by zeros.
// test: call add(-1, 255, -300, 65535, -128, 40000) = 105361
// test: call truncated(0x1234f0f0) = 119712

int add(signed char a, unsigned char b, short c, unsigned short d, signed char e, unsigned short f) {
    return a + b + c + d + e + f;
}

int truncated(int x) { return add(x, x, x, x, x, x); }
