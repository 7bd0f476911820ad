/* Makes any system call of Linux by its name. */
#ifndef CALL_H
#define CALL_H

#include <stdarg.h>
#include <sys/syscall.h>

#include "system.h"

/* Takes up to six words of arguments. A negative result is an error number, negated. */
int __system_call(int number, ...);

/* Makes the call. An error gives -1 and sets errno. */
#define CALL(name, ...) posix_result(__system_call(SYS_##name, __VA_ARGS__))

/* Reads the optional last argument of a function such as fcntl, to be passed on whether it was given or not. */
#define LAST_ARGUMENT(previous) ({ \
    va_list list;                  \
    va_start(list, previous);      \
    va_arg(list, int);             \
})

#endif
