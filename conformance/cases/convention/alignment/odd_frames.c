// Frames that hold 1, 5 and 9 bytes still leave $sp a multiple of 8 at each call.
// test: call one(3) = 43

int peek(const char *bytes, int last) { return bytes[0] + bytes[last]; }

int nine(int x) {
    char bytes[9];
    bytes[0] = x, bytes[8] = 9;
    return peek(bytes, 8) + 1;
}

int five(int x) {
    char bytes[5];
    bytes[0] = x, bytes[4] = nine(x + 1);
    return peek(bytes, 4) + 1;
}

int one(int x) {
    char byte = five(x + 1);
    return peek(&byte, 0) + x;
}
