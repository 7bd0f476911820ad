/* Numbers on and beside ties, at the ends of the range, and what is left of bad ones. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    static const char *const texts[] = {
        "0.1", "0.12345678901234567", "9007199254740993", "9007199254740993.000000001", "9007199254740995",
        "16777217", "16777217.0000001", "1e23", "8.41e21", "2.2250738585072011e-308", "4.9e-324",
        "1.7976931348623157e308", "1e309", "0x1.8p1", "  -12.5e1x", "1e", "infinity", "-.",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        char *end;
        double value = strtod(texts[i], &end);
        printf("%s: %a %a [%s]\n", texts[i], value, strtof(texts[i], NULL), end);
    }
    errno = 0;
    long clamped = strtol("99999999999", NULL, 10);
    printf("%ld %d %ld %lu %d\n", clamped, errno == ERANGE, strtol("-0x1f", NULL, 0),
           strtoul("zz", NULL, 36), atoi(" -7a"));
}
