// Arguments and results of every shape, to functions that cannot be inlined: private, exported and through pointers.
#include <stdarg.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

struct three { char bytes[3]; };
struct mixed { char tag; double real; short pair[3]; };
struct big { int words[41]; char tail; };
struct __attribute__((packed)) packed { char tag; int word; short half; double real; float single; long long wide; };

volatile int one = 1;

OPAQUE static double private_mix(int a, double b, float c, long long d, int e, double f, char g, float h) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

OPAQUE double exported_mix(int a, double b, float c, long long d, int e, double f, char g, float h) {
    return private_mix(e, f, h, -d, a, b, g, c) - a;
}

OPAQUE static int twelve(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) {
    if (a > 12) return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l;
    return 1 + twelve(a + 5, c, b, e, d, g, f, i, h, k, l, j);
}

OPAQUE float floats(float a, float b, float c, double d) { return a - b * c + (float)d; }
OPAQUE long long wide(int a, long long b, int c, long long d) { return a * b - c * d; }

OPAQUE struct three rotate(struct three t) {
    return (struct three){{t.bytes[1], t.bytes[2], t.bytes[0]}};
}

OPAQUE struct mixed scale(int by, struct mixed m, float more) {
    m.real = m.real * by + more;
    m.pair[2] += m.tag;
    return m;
}

OPAQUE struct big reverse(char last, struct big b) {
    struct big result = {.tail = last};
    for (int i = 0; i < 41; i++) result.words[i] = b.words[40 - i] + b.tail;
    b.words[0] = -1;
    return result;
}

OPAQUE struct packed bump(struct packed p) {
    p.word++, p.half--, p.real *= 2, p.single /= 2, p.wide <<= 9;
    return p;
}

OPAQUE double sum(const char *kinds, ...) {
    va_list rest;
    va_start(rest, kinds);
    double total = 0;
    for (; *kinds; kinds++)
        total = 2 * total + (*kinds == 'i'   ? va_arg(rest, int)
                             : *kinds == 'l' ? va_arg(rest, long long)
                             : *kinds == 'd' ? va_arg(rest, double)
                                             : va_arg(rest, struct mixed).real);
    va_end(rest);
    return total;
}

OPAQUE int aligned(int seed) {
    _Alignas(64) volatile char line[70];
    line[69] = seed;
    return (int)((unsigned long)line % 64) + line[69];
}

int main(void) {
    double (*volatile pointer)(int, double, float, long long, int, double, char, float) = exported_mix;
    printf("%.2f %.2f\n", private_mix(one, 2.5, 3.25f, 1LL << 33, 5, 6.5, 7, 8.5f), pointer(1, 2, 3, 4, 5, 6, 7, 8));
    printf("%d %.2f %lld\n", twelve(one, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), floats(one, 2, 3, 4.5),
           wide(3 * one, 1LL << 40, -5, 7LL << 31));
    struct three t = rotate(rotate((struct three){{'a', 'b', 'b' + one}}));
    struct mixed m = scale(3, (struct mixed){5, 1.5 * one, {1, 2, 3}}, 0.25f);
    printf("%.3s %d %.2f %d\n", t.bytes, m.tag, m.real, m.pair[2]);
    struct big b = {.tail = one};
    for (int i = 0; i < 41; i++) b.words[i] = i * i;
    struct big r = reverse('z', b);
    printf("%d %d %d %c\n", b.words[0], r.words[0], r.words[40], r.tail);
    struct packed p = bump((struct packed){one, 0x01ffffff, -300, 1.25, 3, 0x123456789});
    printf("%d %x %d %.2f %.2f %llx\n", p.tag, p.word, p.half, p.real, p.single, p.wide);
    printf("%.2f %.2f %d\n", sum("idlimd", one, 2.5, 1LL << 32, 4, m, 0.5), sum("dd", 1.0, 2.0), aligned(7));
}
