/* Prints and reads back numbers in every format. The output must be glibc's. */
#include <errno.h>
#include <time.h>

#include "random.h"

static void random_format(char *format, const char *size, const char *letters) {
    *format++ = '%';
    for (const char *flag = "-+ #0"; *flag; flag++)
        if (below(5) == 0) *format++ = *flag;
    if (below(2)) format += sprintf(format, "%u", 1 + below(30));
    if (below(3)) format += sprintf(format, ".%u", below(20) ? below(20) : below(400));
    sprintf(format, "%s%c", size, letters[below(strlen(letters))]);
}

static void read_back(const char *text) {
    char *end;
    errno = 0;
    double wide = strtod(text, &end);
    printf(" %a %d %d", wide, (int)(end - text), errno == ERANGE && (wide == 0 || isinf(wide)));
    printf(" %a", strtof(text, NULL));
    int base = "\0\2\10\12\20\44"[below(6)];
    errno = 0;
    printf(" %ld %lu", strtol(text, &end, base), strtoul(text, NULL, base));
    printf(" %lld %llu", strtoll(text, NULL, base), strtoull(text, NULL, base));
    printf(" %d %d\n", (int)(end - text), errno);
}

static void print_numbers(void) {
    static const char *const sizes[] = {"hh", "h", "", "l", "z"};
    char format[32], text[1200];
    random_format(format, "", "fFeEgGaA");
    int length = snprintf(text, below(8) ? sizeof text : 1 + below(20), format, random_double());
    printf("%s [%s] %d", format, text, length);
    read_back(text);
    random_format(format, "ll", "diuoxX");
    sprintf(text, format, below(2) ? random_integer() : -random_integer());
    printf("%s [%s]", format, text);
    read_back(text);
    random_format(format, sizes[below(5)], "diuoxX");
    printf(" %d\n", printf(format, (int)random_integer()));
}

/* The exact half way between two neighbouring floats is a tie; with a far digit more, it is not. */
static void read_ties(void) {
    char text[1200];
    float low = random_double();
    if (!isfinite(low)) return;
    sprintf(text, "%.200f%s", ((double)low + nextafterf(low, 0)) / 2, below(2) ? "1" : "");
    read_back(text);
    unsigned long long odd = random_bits() >> 10 | 1ULL << 53 | 1;
    sprintf(text, "%llu.%0*d", odd << below(8), below(900), below(2));
    read_back(text);
    unsigned long long digits = random_integer();
    sprintf(text, "%llue%d", digits, (int)below(700) - 360);
    read_back(text);
}

static void scan_text(void) {
    static const char *const pieces[] = {"12", "-7", " ", "\n", "0x1f", "017", "3.25", "1e3", "abc", ",", "+5", "%"};
    static const char *const formats[] = {
        "%d%n%d", "%i %n%i", "%x,%n%u", "%2d%n%3o", "%*s%n%d", " %*c%n%d", "%*[a-c0-2]%n%d", "%*f%n%d", "%*[^,],%n%i",
        "%d%%%n%d", "abc%n%d",
    };
    char text[64] = "", word[64] = "";
    for (int i = below(6); i > 0; i--) strcat(strcat(text, pieces[below(12)]), below(2) ? " " : ",");
    int a = -1, b = -1, c = -1;
    double x = -1;
    const char *format = formats[below(11)];
    int count = sscanf(text, format, &a, &b, &c);
    printf("%s: %d %d %d %d", format, count, a, b, c);
    count = sscanf(text, "%lf%5s", &x, word);
    printf(" %d %g %s\n", count, x, word);
}

static void print_date(void) {
    char text[300];
    time_t time = (int)random_bits();
    struct tm date = *gmtime(&time);
    const char *format = "%a %A %b %B %c %C %D %e %F %g %G %I %j %p %r %R %u %U %V %w %W %x %X %Ey %z %%";
    strftime(text, sizeof text, format, &date);
    date.tm_mon += (int)below(50) - 25;
    date.tm_mday += (int)below(200) - 100;
    date.tm_year = 10 + below(120);
    printf("%s %ld\n", text, (long)mktime(&date));
}

int main(int count, char **arguments) {
    static const char *const corners[] = {
        "", "-", ".", "-.e1", "1e", "1e+", "0x", "0x.p1", "0x1p", "-inf", "infinit", "INFINITY", "0x1.8p-1074",
        "0x1p-1075", "2.4703282292062327e-324", "2.4703282292062328e-324", "1.7976931348623158e308",
        "1.7976931348623159e308", "1e99999999999", "0e99999999999", "-0", " \t+.5", "-9223372036854775808",
    };
    for (size_t i = 0; i < sizeof corners / sizeof *corners; i++) read_back(corners[i]);
    for (int i = rounds(count, arguments); i > 0; i--) print_numbers(), read_ties(), scan_text(), print_date();
    for (unsigned seed = 0; seed < 4; seed++) srand(seed * 1234567891), printf("%d\n", rand());
}
