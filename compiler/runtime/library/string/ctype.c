/* Character classes (C11 7.4) and the locale (7.11), which is always "C". */
#define __CTYPE_INLINE
#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <string.h>

#include "../internal.h"

/* The parentheses keep the header's macros of the same names out of the way. */
int(isalpha)(int c) { return isalpha(c); }
int(isdigit)(int c) { return isdigit(c); }
int(isgraph)(int c) { return isgraph(c); }
int(islower)(int c) { return islower(c); }
int(isprint)(int c) { return isprint(c); }
int(isupper)(int c) { return isupper(c); }
int isascii(int c) { return (unsigned)c < 128; }
int isblank(int c) { return c == ' ' || c == '\t'; }
int iscntrl(int c) { return isascii(c) && !isprint(c); }
int ispunct(int c) { return isgraph(c) && !isalnum(c); }
int isxdigit(int c) { return digit_value(c) < 16; }
int toascii(int c) { return c & 127; }

char *setlocale(int category, const char *name) {
    bool known = !name || !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0;
    return known ? "C" : NULL;
}

char *nl_langinfo(nl_item item) {
    switch (item) {
    case CODESET: return "UTF-8";
    case RADIXCHAR: return ".";
    case D_T_FMT: return "%a %b %e %H:%M:%S %Y";
    case D_FMT: return "%m/%d/%y";
    case T_FMT: return "%H:%M:%S";
    case YESEXPR: return "^[yY]";
    case NOEXPR: return "^[nN]";
    default: return "";
    }
}

struct lconv *localeconv(void) {
    static struct lconv conventions = {
        ".", "", "", "", "", "", "", "", "", "",
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
        CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX, CHAR_MAX,
    };
    return &conventions;
}
