int scale(int x, int y) { return x * 8 + y; }
