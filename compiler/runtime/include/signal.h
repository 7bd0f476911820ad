/* Signal handling (C11 7.14, and POSIX), numbered as by Linux on MIPS. Only raise, kill and abort send signals. */
#ifndef _SIGNAL_H
#define _SIGNAL_H

typedef int sig_atomic_t;

#define SIG_DFL ((void (*)(int))0)
#define SIG_IGN ((void (*)(int))1)
#define SIG_ERR ((void (*)(int))-1)

#define SIGHUP 1
#define SIGINT 2
#define SIGQUIT 3
#define SIGILL 4
#define SIGTRAP 5
#define SIGABRT 6
#define SIGFPE 8
#define SIGKILL 9
#define SIGBUS 10
#define SIGSEGV 11
#define SIGSYS 12
#define SIGPIPE 13
#define SIGALRM 14
#define SIGTERM 15
#define SIGUSR1 16
#define SIGUSR2 17
#define SIGCHLD 18
#define SIGWINCH 20
#define SIGURG 21
#define SIGSTOP 23
#define SIGTSTP 24
#define SIGCONT 25
#define SIGTTIN 26
#define SIGTTOU 27
#define SIGVTALRM 28
#define SIGPROF 29
#define SIGXCPU 30
#define SIGXFSZ 31
#define NSIG 32

void (*signal(int, void (*)(int)))(int);
int raise(int);

/* From POSIX. The structures are laid out as glibc's are. */
#include <bits/types.h>

__attribute__((__mipskit_replaceable__)) typedef void (*sighandler_t)(int), (*sig_t)(int);
typedef struct { unsigned long __bits[32]; } sigset_t;

typedef struct {
    int si_signo, si_code, si_errno;
    union {
        struct { pid_t si_pid; uid_t si_uid; int si_status; };
        void *si_addr;
        int __spare[29];
    };
} siginfo_t;

struct sigaction {
    int sa_flags;
    union {
        void (*sa_handler)(int);
        void (*sa_sigaction)(int, siginfo_t *, void *);
    };
    sigset_t sa_mask;
    int __spare[2];
};

/* The causes of a SIGFPE, for si_code. */
#define FPE_INTDIV 1
#define FPE_INTOVF 2
#define FPE_FLTDIV 3
#define FPE_FLTOVF 4
#define FPE_FLTUND 5
#define FPE_FLTRES 6
#define FPE_FLTINV 7
#define FPE_FLTSUB 8

#define SIG_BLOCK 1
#define SIG_UNBLOCK 2
#define SIG_SETMASK 3
#define SA_NOCLDSTOP 1
#define SA_SIGINFO 8
#define SA_ONSTACK 0x08000000
#define SA_RESTART 0x10000000
#define SA_NODEFER 0x40000000
#define SA_RESETHAND 0x80000000

__attribute__((__mipskit_replaceable__)) int kill(pid_t, int),
    sigaction(int, const struct sigaction *, struct sigaction *), sigprocmask(int, const sigset_t *, sigset_t *),
    pthread_sigmask(int, const sigset_t *, sigset_t *), sigpending(sigset_t *), sigemptyset(sigset_t *),
    sigfillset(sigset_t *), sigaddset(sigset_t *, int), sigdelset(sigset_t *, int), sigismember(const sigset_t *, int),
    killpg(pid_t, int), pthread_kill(unsigned long, int), sigwait(const sigset_t *, int *),
    sigsuspend(const sigset_t *);

#endif
