int outside(int value);

char greeting[8] = "hello";
char *farewell = "good bye";

int length(char *text) { int count = 0; while (*text++) count++; return count; }

int hash(char *text) {
    int sum = 0;
    for (; *text; text++) sum = (sum * 131 + *text) % 1000003;
    return sum;
}

// rule: A string holds its characters in order, and then a zero.
// try: (0) (1) (3) (4)
int character(int i) { char *text = "mips"; return text[i]; }

// rule: Each string ends with a zero of its own, even an empty one.
int lengths() { return length("") + length("a") * 10 + length("four") * 100 + length("seventeen letters") * 1000; }

// rule: An escape stands for one character.
// try: (0) (1) (2) (3) (4) (5)
int escape(int i) { char *text = "\n\t\\\"n"; return text[i]; }

// rule: A string may hold a zero, and go on after it.
// try: (1) (2)
int inner_zero(int i) { char *text = "a\0z"; return text[i]; }

// rule: What would be a comment or a separator in assembly is only text in a string.
int punctuation() { return hash("x: 1, 2; # $t0 (y) %d .z"); }

// rule: Strings that begin or end alike stay different.
int alike() { return hash("station") - hash("stat") * 2 + hash("tion") * 3 - hash("station"); }

// rule: A string may initialise an array, whose other elements are zero and which may be changed.
// try: (0) (4) (5) (7)
int in_array(int i) { greeting[1] = 97; return greeting[i] * 1000 + greeting[1]; }

// rule: A string may initialise a pointer.
int in_pointer() { return hash(farewell) + length(farewell + 5); }

// rule: A string can be copied byte by byte into a local array.
// try: (3)
int copied(int cut) {
    char buffer[11];
    char *from = "abcdefghij";
    char *to = buffer;
    while (*from) *to++ = *from++;
    *to = 0;
    outside(hash(buffer));
    buffer[cut] = 0;
    return hash(buffer);
}
