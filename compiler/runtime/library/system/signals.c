/* Signals (C11 7.14, and POSIX). Only the program itself sends them, so a handler is an ordinary call. */
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

/* In a set of signals, bit 0 stands for signal 1. */
#define ONLY(number) (1u << ((number) - 1))
#define UNSTOPPABLE (ONLY(SIGKILL) | ONLY(SIGSTOP))
#define HARMLESS (ONLY(SIGCHLD) | ONLY(SIGWINCH) | ONLY(SIGURG) | ONLY(SIGCONT))

static void (*handlers[NSIG])(int);

/* What sigaction adds to a handler. A signal's entry counts only while its bit is set in `has_details`. */
static struct details {
    u32 flags, mask;
} details[NSIG];
static u32 has_details;

u32 __blocked_signals;
static u32 pending;

/* A pointer keeps this file out of the programs that only abort. */
extern int (*__raise_handled)(int);

/* This is null until the program uses POSIX's functions, so that a program which keeps to C's links none of them. */
static int (*raise_with_masks)(int);

INLINE bool is_signal(int number) { return number > 0 && number < NSIG; }

INLINE int run_handler(int number, void (*handler)(int)) {
    if (handler == SIG_DFL && !(HARMLESS & ONLY(number))) die_of(number);
    if (handler != SIG_DFL && handler != SIG_IGN) handler(number);
    return 0;
}

int raise(int number) {
    if (!is_signal(number)) return number ? posix_result(-EINVAL) : 0;
    return raise_with_masks ? raise_with_masks(number) : run_handler(number, handlers[number]);
}

/* A signal is not blocked during a handler that `signal` has set, which may therefore leave by a plain longjmp. */
static struct details details_of(int number) {
    return has_details & ONLY(number) ? details[number] : (struct details){SA_NODEFER, 0};
}

static int raise_unless_blocked(int number);

/* Sets the mask, and delivers the pending signals that it lets through. */
static int block_only(u32 blocked) {
    raise_with_masks = raise_unless_blocked;
    __blocked_signals = blocked & ~UNSTOPPABLE;
    for (u32 ready; (ready = pending & ~__blocked_signals);) raise(__builtin_ctz(ready) + 1);
    return 0;
}

static int raise_unless_blocked(int number) {
    void (*handler)(int) = handlers[number];
    struct details action = details_of(number);
    u32 blocked = __blocked_signals;
    pending = (pending & ~ONLY(number)) | (blocked & ONLY(number));
    if (blocked & ONLY(number)) return 0;
    if (handler == SIG_DFL || handler == SIG_IGN) return run_handler(number, handler);
    if (action.flags & SA_RESETHAND) handlers[number] = SIG_DFL;
    __blocked_signals |= action.mask | (action.flags & SA_NODEFER ? 0 : ONLY(number));
    if (action.flags & SA_SIGINFO) {
        siginfo_t information = {.si_signo = number, .si_pid = getpid()};
        ((void (*)(int, siginfo_t *, void *))handler)(number, &information, NULL);
    } else {
        handler(number);
    }
    return block_only(blocked);
}

int kill(pid_t process, int number) {
    return process == 0 || process == getpid() ? raise(number) : posix_result(-ESRCH);
}

void (*signal(int number, void (*handler)(int)))(int) {
    if (!is_signal(number) || ONLY(number) & UNSTOPPABLE) return errno = EINVAL, SIG_ERR;
    void (*old)(int) = handlers[number];
    handlers[number] = handler;
    has_details &= ~ONLY(number);
    __raise_handled = raise;
    return old;
}

int sigaction(int number, const struct sigaction *new, struct sigaction *old) {
    if (!is_signal(number)) return posix_result(-EINVAL);
    void (*handler)(int) = handlers[number];
    struct details before = handler == SIG_DFL ? (struct details){0} : details_of(number);
    if (new) {
        if (signal(number, new->sa_handler) == SIG_ERR) return -1;
        details[number] = (struct details){new->sa_flags, new->sa_mask.__bits[0]};
        has_details |= ONLY(number);
        raise_with_masks = raise_unless_blocked;
    }
    if (old) *old = (struct sigaction){.sa_flags = before.flags, .sa_handler = handler, .sa_mask = {{before.mask}}};
    return 0;
}

int sigprocmask(int how, const sigset_t *new, sigset_t *old) {
    u32 before = __blocked_signals, given = new ? new->__bits[0] : 0;
    if (new && (how < SIG_BLOCK || how > SIG_SETMASK)) return posix_result(-EINVAL);
    if (old) *old = (sigset_t){{before}};
    return new ? block_only(how == SIG_BLOCK ? before | given : how == SIG_UNBLOCK ? before & ~given : given) : 0;
}

int pthread_sigmask(int how, const sigset_t *new, sigset_t *old) { return sigprocmask(how, new, old) ? EINVAL : 0; }
int killpg(pid_t group, int number) { return kill(group, number); }

/* The handler runs on the thread that sends the signal. */
int pthread_kill(unsigned long thread, int number) { return raise(number) ? EINVAL : 0; }

/* Only another thread can send the signal meanwhile, and sleeping lets it run. */
int sigwait(const sigset_t *set, int *number) {
    while (!(pending & set->__bits[0])) __sleep(&(struct timespec){0, 10000000});
    *number = __builtin_ctz(pending & set->__bits[0]) + 1;
    pending &= ~ONLY(*number);
    return 0;
}

int sigpending(sigset_t *set) { return *set = (sigset_t){{pending}}, 0; }
int sigemptyset(sigset_t *set) { return *set = (sigset_t){{0}}, 0; }
int sigfillset(sigset_t *set) { return *set = (sigset_t){{~0u}}, 0; }

int sigaddset(sigset_t *set, int number) {
    return is_signal(number) ? set->__bits[0] |= ONLY(number), 0 : posix_result(-EINVAL);
}

int sigdelset(sigset_t *set, int number) {
    return is_signal(number) ? set->__bits[0] &= ~ONLY(number), 0 : posix_result(-EINVAL);
}

int sigismember(const sigset_t *set, int number) {
    return is_signal(number) ? (set->__bits[0] & ONLY(number)) != 0 : posix_result(-EINVAL);
}

/* setjmp.s has stored the second argument of sigsetjmp, and then the mask, after the registers. */
void siglongjmp(sigjmp_buf place, int value) {
    enum { SAVES_MASK = 24, MASK };
    const word *words = (const word *)place;
    if (words[SAVES_MASK]) block_only(words[MASK]);
    longjmp(place, value);
}

/* Under _FORTIFY_SOURCE, glibc's header turns every kind of longjmp into this. */
void __longjmp_chk(sigjmp_buf place, int value) { siglongjmp(place, value); }

char *strsignal(int number) {
    switch (number) {
    case SIGHUP: return "Hangup";
    case SIGINT: return "Interrupt";
    case SIGQUIT: return "Quit";
    case SIGILL: return "Illegal instruction";
    case SIGTRAP: return "Trace/breakpoint trap";
    case SIGABRT: return "Aborted";
    case SIGFPE: return "Floating point exception";
    case SIGKILL: return "Killed";
    case SIGBUS: return "Bus error";
    case SIGSEGV: return "Segmentation fault";
    case SIGPIPE: return "Broken pipe";
    case SIGALRM: return "Alarm clock";
    case SIGTERM: return "Terminated";
    case SIGUSR1: return "User defined signal 1";
    case SIGUSR2: return "User defined signal 2";
    case SIGCHLD: return "Child exited";
    default: return "Unknown signal";
    }
}
