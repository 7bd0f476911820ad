static int count = 20;
__attribute__((constructor)) static void begin(void) { count++; }
int next(void) { return count++; }
