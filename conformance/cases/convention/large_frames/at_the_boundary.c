// Frames just below, at and just above 32,768 bytes, which `addiu` can take away but cannot give back.
// test: call all(7) = 445378

int ends(char *bytes, int size, int x) {
    bytes[0] = x;
    bytes[size - 1] = size % 100;
    return bytes[0] + bytes[size - 1];
}

int below(int x) { char bytes[32736]; return ends(bytes, 32736, x) + 1; }

int at(int x) { char bytes[32744]; return ends(bytes, 32744, x) + 2; }

int above(int x) { char bytes[32768]; return ends(bytes, 32768, x) + 3; }

int all(int x) { return below(x) * 10000 + at(x) * 100 + above(x); }
