/* The names that glibc's headers turn standard calls into, so that code which gcc compiled against them links. */
#include <assert.h>
#include <ctype.h>
#include <libgen.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../stdio/format.h"

VARIADIC(__isoc99_scanf(const char *format, ...), vscanf(format, arguments))
VARIADIC(__isoc99_fscanf(FILE *file, const char *format, ...), vfscanf(file, format, arguments))
VARIADIC(__isoc99_sscanf(const char *text, const char *format, ...), vsscanf(text, format, arguments))

int __isoc99_vscanf(const char *format, va_list list) { return vscanf(format, list); }
int __isoc99_vfscanf(FILE *file, const char *format, va_list list) { return vfscanf(file, format, list); }
int __isoc99_vsscanf(const char *text, const char *format, va_list list) { return vsscanf(text, format, list); }
int __getdelim(char **line, size_t *size, int delimiter, FILE *file) { return getdelim(line, size, delimiter, file); }
void (*__sysv_signal(int number, void (*handler)(int)))(int) { return signal(number, handler); }
char *__xpg_basename(char *path) { return basename(path); }
long __sysconf(int name) { return sysconf(name); }
size_t __ctype_get_mb_cur_max(void) { return MB_CUR_MAX; }
int __isnan(double x) { return isnan(x); }
int __signbit(double x) { return signbit(x); }
int __finite(double x) { return isfinite(x); }

/* gcc makes one call of a sine and a cosine of the same angle. */
void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }

static void complain(const char *text) { fputs(text, stderr); }

void __assert_fail(const char *test, const char *file, unsigned line, const char *function) {
    char number[12] = {0}, *first = number + sizeof number - 1;
    do *--first = '0' + line % 10;
    while (line /= 10);
    const char *parts[] = {file, ":", first, ": ", function, ": Assertion `", test, "' failed.\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) complain(parts[i]);
    abort();
}

/* The zero byte stops a string that overruns its buffer from writing the guard back. */
u32 __stack_chk_guard = 0x5a17c300;

void __stack_chk_fail(void) {
    complain("stack smashing detected\n");
    abort();
}

/* glibc's <ctype.h> indexes tables, by anything from a negative char to the largest unsigned one. */
enum { BELOW_ZERO = 128, TABLE_SIZE = BELOW_ZERO + 256 };

const unsigned short **__ctype_b_loc(void) {
    static int (*const class_of_bit[16])(int) = {
        isblank, iscntrl, ispunct, isalnum,
        [8] = isupper, islower, isalpha, isdigit, isxdigit, isspace, isprint, isgraph,
    };
    static unsigned short table[TABLE_SIZE];
    static const unsigned short *middle;
    if (middle) return &middle;
    for (int bit = 0; bit < 16; bit++)
        for (int c = 0; class_of_bit[bit] && c < 128; c++) table[BELOW_ZERO + c] |= class_of_bit[bit](c) << bit;
    middle = table + BELOW_ZERO;
    return &middle;
}

struct case_table {
    const int *middle;
    int entries[TABLE_SIZE];
};

static const int **case_table(struct case_table *table, int (*convert)(int)) {
    if (table->middle) return &table->middle;
    for (int i = 0; i < TABLE_SIZE; i++) table->entries[i] = convert(i - BELOW_ZERO);
    table->middle = table->entries + BELOW_ZERO;
    return &table->middle;
}

const int **__ctype_tolower_loc(void) {
    static struct case_table table;
    return case_table(&table, tolower);
}

const int **__ctype_toupper_loc(void) {
    static struct case_table table;
    return case_table(&table, toupper);
}
