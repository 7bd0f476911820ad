/* Signals (C11 7.14, and POSIX). Only the program itself sends them, so a handler is an ordinary call. */
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "system.h"

/* In a set of signals, bit 0 stands for signal 1. */
#define ONLY(number) (1u << ((number) - 1))
#define UNSTOPPABLE (ONLY(SIGKILL) | ONLY(SIGSTOP))
#define HARMLESS (ONLY(SIGCHLD) | ONLY(SIGWINCH) | ONLY(SIGURG) | ONLY(SIGCONT))

static struct action {
    void (*handler)(int);
    u32 flags, mask;
} actions[NSIG];

u32 __blocked_signals;
static u32 pending;

/* A pointer keeps this file out of the programs that only abort. */
extern int (*__raise_handled)(int);

INLINE bool is_signal(int number) { return number > 0 && number < NSIG; }

static int block_only(u32 blocked) {
    __blocked_signals = blocked & ~UNSTOPPABLE;
    for (u32 ready; (ready = pending & ~__blocked_signals);) raise(__builtin_ctz(ready) + 1);
    return 0;
}

int raise(int number) {
    if (!is_signal(number)) return number ? posix_result(-EINVAL) : 0;
    struct action action = actions[number];
    u32 blocked = __blocked_signals;
    pending = (pending & ~ONLY(number)) | (blocked & ONLY(number));
    if (blocked & ONLY(number) || action.handler == SIG_IGN) return 0;
    if (action.handler == SIG_DFL) return HARMLESS & ONLY(number) ? 0 : (die_of(number), 0);
    if (action.flags & SA_RESETHAND) actions[number].handler = SIG_DFL;
    __blocked_signals |= action.mask | (action.flags & SA_NODEFER ? 0 : ONLY(number));
    if (action.flags & SA_SIGINFO) {
        siginfo_t details = {.si_signo = number, .si_pid = getpid()};
        ((void (*)(int, siginfo_t *, void *))action.handler)(number, &details, NULL);
    } else {
        action.handler(number);
    }
    return block_only(blocked);
}

int kill(pid_t process, int number) {
    return process == 0 || process == getpid() ? raise(number) : posix_result(-ESRCH);
}

static bool set_action(int number, struct action action) {
    if (!is_signal(number) || ONLY(number) & UNSTOPPABLE) return errno = EINVAL, false;
    actions[number] = action;
    __raise_handled = raise;
    return true;
}

/* The signal is not blocked during such a handler, which may therefore leave by a plain longjmp. */
void (*signal(int number, void (*handler)(int)))(int) {
    void (*old)(int) = is_signal(number) ? actions[number].handler : SIG_ERR;
    return set_action(number, (struct action){handler, SA_NODEFER, 0}) ? old : SIG_ERR;
}

int sigaction(int number, const struct sigaction *new, struct sigaction *old) {
    if (!is_signal(number)) return posix_result(-EINVAL);
    struct action before = actions[number];
    if (new && !set_action(number, (struct action){new->sa_handler, new->sa_flags, new->sa_mask.__bits[0]})) return -1;
    if (old)
        *old = (struct sigaction){.sa_flags = before.flags, .sa_handler = before.handler, .sa_mask = {{before.mask}}};
    return 0;
}

int sigprocmask(int how, const sigset_t *new, sigset_t *old) {
    u32 before = __blocked_signals, given = new ? new->__bits[0] : 0;
    if (new && (how < SIG_BLOCK || how > SIG_SETMASK)) return posix_result(-EINVAL);
    if (old) *old = (sigset_t){{before}};
    return new ? block_only(how == SIG_BLOCK ? before | given : how == SIG_UNBLOCK ? before & ~given : given) : 0;
}

int pthread_sigmask(int how, const sigset_t *new, sigset_t *old) { return sigprocmask(how, new, old) ? EINVAL : 0; }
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
