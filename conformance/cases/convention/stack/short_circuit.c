// Both ways through `&&`, `||` and `?:` leave the stack at the same height, with other operands beneath.
// test: call choose(0, 5) = 1013
// test: call choose(3, 0) = 1016
// test: call choose(3, 5) = 1113

int twice(int x) { return x + x; }

int choose(int a, int b) {
    return 1000 + (a && twice(b)) * 100 + (a || twice(b)) * 10 + (a > b ? twice(a) : b - twice(1));
}
