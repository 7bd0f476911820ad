/* The system's log, from POSIX. The machine keeps none, so a message is seen only if the program asks for a copy. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>

static const char *identity;
static int options, mask = LOG_UPTO(LOG_DEBUG);

void openlog(const char *name, int new_options, int facility) { identity = name, options = new_options; }
void closelog(void) { identity = NULL; }

int setlogmask(int new_mask) {
    int old_mask = mask;
    if (new_mask) mask = new_mask;
    return old_mask;
}

void vsyslog(int priority, const char *format, va_list arguments) {
    if (!(options & LOG_PERROR && mask & LOG_MASK(priority & LOG_DEBUG))) return;
    if (identity) fprintf(stderr, "%s: ", identity);
    vfprintf(stderr, format, arguments);
    if (!*format || format[strlen(format) - 1] != '\n') fputc('\n', stderr);
}

void syslog(int priority, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsyslog(priority, format, arguments);
}
