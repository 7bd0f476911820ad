/* The compiler calls these for a format that it has seen to have no "%m", so that such a program links no heap.
   Each also has the standard name, privately, which is the one that messages and profiles show. */
#include <stdarg.h>
#include <stddef.h>

extern void *stdin;
int __scan_file(void *file, const char *format, va_list arguments, void *scan_allocated);
int __scan_string(const char *text, const char *format, va_list arguments, void *scan_allocated);

#define PLAIN(name, parameters, scan, source)         \
    static int name parameters {                      \
        va_list arguments;                            \
        va_start(arguments, format);                  \
        return scan(source, format, arguments, NULL); \
    }                                                 \
    int __plain_##name parameters __attribute__((alias(#name)));

PLAIN(scanf, (const char *format, ...), __scan_file, stdin)
PLAIN(fscanf, (void *file, const char *format, ...), __scan_file, file)
PLAIN(sscanf, (const char *text, const char *format, ...), __scan_string, text)
