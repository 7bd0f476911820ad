/* The environment and the end of a program (C11 7.22.4). */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

typedef void (*action)(void);

/* The linker gathers the destructors of all files between these. */
extern action __fini_array_start[], __fini_array_end[];

int __errno;
char **__arguments, **environ;
void *__stack_top;

/* These are pointers rather than calls, so that a program links only the functions that it needs. */
action __flush_at_exit;
static action run_exit_handlers;
int (*__raise_handled)(int);

struct device __descriptor_device = {__system_read, __system_write, __system_seek, __system_close};
int (*__sleep)(const struct timespec *) = __system_sleep;

int *__errno_location(void) { return &__errno; }

void exit(int status) {
    if (run_exit_handlers) run_exit_handlers();
    for (action *next = __fini_array_end; (u32)next > (u32)__fini_array_start;) (*--next)();
    if (__flush_at_exit) __flush_at_exit();
    __system_exit(status);
}

void _Exit(int status) { __system_exit(status); }

enum { MAX_HANDLERS = 128 };

struct handlers {
    int count;
    action actions[MAX_HANDLERS];
};

static struct handlers on_exit, on_quick_exit;

static int add_handler(struct handlers *handlers, action handler) {
    if (handlers->count == MAX_HANDLERS) return -1;
    handlers->actions[handlers->count++] = handler;
    return 0;
}

/* A handler may add another. */
static void run_handlers(struct handlers *handlers) {
    while (handlers->count > 0) handlers->actions[--handlers->count]();
}

static void run_on_exit(void) { run_handlers(&on_exit); }

int atexit(action handler) {
    run_exit_handlers = run_on_exit;
    return add_handler(&on_exit, handler);
}

int at_quick_exit(action handler) { return add_handler(&on_quick_exit, handler); }

void quick_exit(int status) {
    run_handlers(&on_quick_exit);
    __system_exit(status);
}

char *getenv(const char *name) {
    size_t length = strlen(name);
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
    return NULL;
}

/* There is no command processor. */
int system(const char *command) { return command ? posix_result(-ENOSYS) : 0; }

void abort(void) {
    if (__raise_handled) __raise_handled(SIGABRT);
    die_of(SIGABRT);
}
