/* Functions with `...`, whose arguments are promoted and aligned as o32 says. */
#include <assert.h>
#include <stdarg.h>

struct small { char bytes[3]; };
struct large { double real; int word; };

static double next(char kind, va_list *list) {
    switch (kind) {
    case 'i': return va_arg(*list, int);
    case 'l': return va_arg(*list, long long);
    case 'd': return va_arg(*list, double);
    case 's': return va_arg(*list, struct small).bytes[2];
    default: return va_arg(*list, struct large).word;
    }
}

static double sum(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    double total = 0, again = 0;
    for (const char *kind = kinds; *kind; kind++) total += next(*kind, &list);
    for (const char *kind = kinds; *kind; kind++) again += next(*kind, &copy);
    va_end(copy);
    va_end(list);
    assert(total == again);
    return total;
}

static struct large after_float(float first, ...) {
    va_list list;
    va_start(list, first);
    struct large result = {first + va_arg(list, double), 0};
    result.word = va_arg(list, int);
    va_end(list);
    return result;
}

int main(void) {
    assert(sum("") == 0 && sum("idil", (char)1, 0.5f, (short)-2, 1LL << 40) == 0x1p40 - 0.5);
    assert(sum("sLsd", (struct small){{1, 2, 3}}, (struct large){0, 10}, (struct small){{0, 0, 4}}, 0.25) == 17.25);
    struct large result = after_float(1.5f, 2.0, 7);
    assert(result.real == 3.5 && result.word == 7);
    return 0;
}
