/* Everything but conversions whose result is fixed to the bit. The output must be glibc's. */
#include <ctype.h>

#include "random.h"

static void arithmetic(void) {
    volatile uint64_t a = below(2) ? random_integer() : -random_integer();
    volatile uint64_t b = below(4) ? random_integer() | 1 : -(random_integer() | 2);
    printf("%llx %llx %llx %llx", a / b, a % b, (int64_t)a / (int64_t)b, (int64_t)a % (int64_t)b);
    printf(" %a %a %a %a", (double)a, (double)(int64_t)a, (float)a, (float)(int64_t)a);
    printf(" %llx %llx\n", (uint64_t)(a * 0.999), (int64_t)((int64_t)a * 0.999f));
}

static void show(double x) { isnan(x) ? printf(" nan") : printf(" %a", x); }

static void mathematics(void) {
    double x = random_double(), y = random_double(), z = below(2) ? random_double() : -x * y, whole;
    int small = 0;
    show(floor(x)), show(ceil(x)), show(trunc(x)), show(round(x)), show(rint(x)), show(logb(x));
    show(fmod(x, y)), show(remquo(x, y, &small)), printf(" %d", small % 8);
    show(modf(x, &whole)), show(whole), show(frexp(x, &small)), printf(" %d", small);
    show(ldexp(x, (int)below(4400) - 2200)), show(nextafter(x, y)), show(nextafterf(x, y));
    show(fma(x, y, z)), show(fmaf(x, y, z)), show(fdim(x, y)), show(sqrt(x));
    printf(" %d %d\n", fpclassify(x), fpclassify((float)x));
}

static unsigned checksum(const char *bytes, size_t size) {
    unsigned sum = 0;
    while (size--) sum = sum * 31 + *bytes++;
    return sum;
}

static int sign(int order) { return (order > 0) - (order < 0); }
static int offset(const char *found, const char *base) { return found ? found - base : -1; }

static void strings(void) {
    static char area[800];
    for (size_t i = 0; i < sizeof area; i++) area[i] = "aaaaaaaaaaaaabA\x80\1"[below(i % 100 < 50 ? 13 : 18)];
    area[sizeof area - 1] = 0;
    char *a = area + below(200), *b = area + below(400), *far = area + 500 + below(8);
    size_t size = below(2) ? below(20) : below(280);
    printf("%d %d %d %d", (int)strlen(a), sign(strcmp(a, b)), sign(strncmp(a, b, size)), sign(memcmp(a, b, size)));
    printf(" %d %d %d", offset(strstr(a, b), a), offset(strchr(a, *b), a), offset(strrchr(a, *b), a));
    printf(" %d %d %d", (int)strspn(a, b), (int)strcspn(a, b), sign(strcasecmp(a, b)));
    memmove(a, b, size), memcpy(far, a, size), memset(b, size, size);
    printf(" %x\n", checksum(area, sizeof area));
}

static int by_first_byte(const void *a, const void *b) { return *(const char *)a / 16 - *(const char *)b / 16; }

static void sorting(void) {
    static int area[400];
    size_t size = 1 + below(16), count = below(100);
    for (size_t i = 0; i < 400; i++) area[i] = random_bits();
    qsort(area, count, size, by_first_byte);
    printf("%x\n", checksum((char *)area, sizeof area));
}

/* Blocks are filled with their number, so any overlap shows. */
static void heap(void) {
    static char *blocks[200];
    static size_t sizes[200];
    for (int i = 0; i < 20; i++) {
        unsigned slot = below(200), size = 1 + below(below(8) ? 100 : 3000), alignment = 8 << below(8);
        size_t kept = 0;
        if (below(3) == 0) {
            blocks[slot] = realloc(blocks[slot], size);
            kept = size < sizes[slot] ? size : sizes[slot];
        } else {
            if (sizes[slot] && (blocks[slot][0] != (char)slot || blocks[slot][sizes[slot] - 1] != (char)slot)) abort();
            free(blocks[slot]);
            blocks[slot] = below(8) ? (alignment = 8, malloc(size)) : aligned_alloc(alignment, size);
            if ((uintptr_t)blocks[slot] % alignment) abort();
        }
        if (kept && (blocks[slot][0] != (char)slot || blocks[slot][kept - 1] != (char)slot)) abort();
        memset(blocks[slot], slot, sizes[slot] = size);
    }
}

/* Reads, writes and seeks at random in one file. */
static void files(FILE *file) {
    static char bytes[6000];
    size_t size = below(10) ? below(50) : below(6000);
    fseek(file, below(3) ? 0 : below(9000), below(3) ? SEEK_CUR : SEEK_SET);
    switch (below(5)) {
    case 0:
        for (size_t i = 0; i < size; i++) bytes[i] = "ab 12\n"[below(6)];
        fwrite(bytes, 1, size, file);
        break;
    case 1: printf("%x", checksum(bytes, fread(bytes, 1, size, file))); break;
    case 2: printf("%d", fgets(bytes, 2 + size, file) ? (int)strlen(bytes) : -1); break;
    case 3: printf("%d", ungetc(getc(file), file)); break;
    default: printf("%d", fprintf(file, "%*d\n", (int)size, 7));
    }
    printf(" %ld %d\n", ftell(file), feof(file));
}

int main(int count, char **arguments) {
    FILE *file = tmpfile();
    for (int c = -1; c < 256; c++)
        printf("%d%d%d%d%d%d%d%d %d %d\n", !isalnum(c), !isblank(c), !iscntrl(c), !isgraph(c), !isprint(c),
               !ispunct(c), !isspace(c), !isxdigit(c), tolower(c), toupper(c));
    for (int i = rounds(count, arguments); i > 0; i--)
        arithmetic(), mathematics(), strings(), sorting(), heap(), files(file);
}
