/* MinCaml's input and output, in the formats of OCaml's functions of the same names. */
#include <stdlib.h>
#include <string.h>

#include "../stdio/format.h"
#include "mincaml.h"

enum { OUTPUT = 1, ERRORS = 2 };

/* The status is that of an OCaml program with an uncaught exception. */
void __mincaml_fail(const char *message) {
    __system_write(ERRORS, message, strlen(message));
    exit(2);
}

static void put_byte(int descriptor, int value) {
    byte only = value;
    __system_write(descriptor, &only, 1);
}

static void put_int(int descriptor, int value) {
    char text[12], *end = text + sizeof text, *first = decimal_digits(end, value < 0 ? -(u32)value : value);
    if (value <= 0) *--first = value ? '-' : '0';
    __system_write(descriptor, first, end - first);
}

/* A whole number gets a point, so that it reads back as a float. */
static void put_float(int descriptor, double value) {
    char text[32];
    size_t length = snprintf(text, sizeof text, "%.12g", value);
    if (strspn(text, "-0123456789") == length) text[length++] = '.';
    __system_write(descriptor, text, length);
}

void __mincaml_print_byte(int value) { put_byte(OUTPUT, value); }
void __mincaml_prerr_byte(int value) { put_byte(ERRORS, value); }
void __mincaml_print_newline(void) { put_byte(OUTPUT, '\n'); }
void __mincaml_prerr_newline(void) { put_byte(ERRORS, '\n'); }
void __mincaml_print_int(int value) { put_int(OUTPUT, value); }
void __mincaml_prerr_int(int value) { put_int(ERRORS, value); }
void __mincaml_print_float(double value) { put_float(OUTPUT, value); }
void __mincaml_prerr_float(double value) { put_float(ERRORS, value); }

int __mincaml_read_int(void) {
    int value;
    if (scanf("%d", &value) != 1) __mincaml_fail("read_int: no integer comes next on standard input\n");
    return value;
}

double __mincaml_read_float(void) {
    double value;
    if (scanf("%lf", &value) != 1) __mincaml_fail("read_float: no number comes next on standard input\n");
    return value;
}
