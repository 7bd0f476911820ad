// A short memcpy may go by words only where the address is proved aligned, whatever the pointer's type says.
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

static union { double aligns; unsigned char bytes[200]; } pool;
struct __attribute__((packed)) loose { int value; };

APART static void by_type(int *to, const int *from) { memcpy(to, from, 24); }
APART static void by_stride(int n) { memcpy(pool.bytes + 8 * n, pool.bytes + 64 + 4 * n, 24); }
APART static void by_odd_stride(int n) { memcpy(pool.bytes + 6 * n, pool.bytes + 64 + 2 * n, 24); }
APART static int after_access(int *p) { int first = *p; memset(p + 1, 0, 20); return first; }
APART static int after_packed(struct loose *p) { int first = p->value; memset(p, 0, 20); return first; }
APART static int after_offset(char *p) { int first = *(int *)(p + 1); memset(p, 0, 20); return first; }

APART static int on_one_path(void *p, int is_aligned) {
    int first = is_aligned ? *(int *)p : 0;
    memset(p, 0, 20);
    return first;
}

static void show(int result) {
    unsigned hash = result;
    for (int i = 0; i < 200; i++) hash = hash * 31 + pool.bytes[i], pool.bytes[i] = i * 7;
    printf("%u\n", hash);
}

int main(void) {
    show(0);
    for (volatile int n = 0; n < 4; n++) {
        by_type((int *)(pool.bytes + n), (int *)(pool.bytes + 101)), show(0);
        by_stride(n), show(0);
        by_odd_stride(n), show(0);
        show(after_access((int *)(pool.bytes + 4 * n)));
        show(after_packed((struct loose *)(pool.bytes + n)));
        show(after_offset((char *)pool.bytes + 3 + 4 * n));
        show(on_one_path(pool.bytes + n, n == 0));
    }
}
