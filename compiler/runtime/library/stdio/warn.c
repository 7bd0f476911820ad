/* BSD's messages on standard error, which start with the program's name. */
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"

static void report(const char *format, va_list arguments, const char *cause) {
    const char *path = __arguments && *__arguments ? *__arguments : "", *slash = strrchr(path, '/');
    fprintf(stderr, "%s: ", slash ? slash + 1 : path);
    if (format) vfprintf(stderr, format, arguments);
    fprintf(stderr, "%s%s\n", format && *cause ? ": " : "", cause);
}

void vwarn(const char *format, va_list arguments) { report(format, arguments, strerror(errno)); }
void vwarnx(const char *format, va_list arguments) { report(format, arguments, ""); }
void verr(int status, const char *format, va_list arguments) { vwarn(format, arguments), exit(status); }
void verrx(int status, const char *format, va_list arguments) { vwarnx(format, arguments), exit(status); }

#define WITH_ARGUMENTS(signature, call) \
    void signature {                    \
        va_list arguments;              \
        va_start(arguments, format);    \
        call;                           \
    }

WITH_ARGUMENTS(warn(const char *format, ...), vwarn(format, arguments))
WITH_ARGUMENTS(warnx(const char *format, ...), vwarnx(format, arguments))
WITH_ARGUMENTS(err(int status, const char *format, ...), verr(status, format, arguments))
WITH_ARGUMENTS(errx(int status, const char *format, ...), verrx(status, format, arguments))
