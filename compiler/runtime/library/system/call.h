/* Any system call of Linux, by name. */
#ifndef CALL_H
#define CALL_H

#include <sys/syscall.h>

#include "system.h"

/* Takes up to six words. A negative result is an error number, negated. */
int __system_call(int number, ...);

/* Makes the call, and gives its result in POSIX's way. */
#define CALL(name, ...) posix_result(__system_call(SYS_##name, __VA_ARGS__))

#endif
