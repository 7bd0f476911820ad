/* What the machine cannot do: other processes, timers, terminals, shared libraries and the network. A program that
   mentions these links, and each of them fails when it is called. The headers have their real types. */
#include "system.h"

#define FAILS(name, number) int name(void) { return posix_result(-number); }
#define ABSENT(name) FAILS(name, ENOSYS)
#define FINDS_NOTHING(name, number) void *name(void) { return errno = number, NULL; }

ABSENT(fork) ABSENT(vfork) ABSENT(execl) ABSENT(execle) ABSENT(execlp) ABSENT(execv) ABSENT(execvp) ABSENT(execve)
ABSENT(setsid) ABSENT(setpgid) ABSENT(nice) ABSENT(setpriority) ABSENT(setrlimit) ABSENT(setitimer) ABSENT(pause)
ABSENT(mkfifo) ABSENT(mknod) ABSENT(msync) ABSENT(dlclose)
FINDS_NOTHING(popen, ENOSYS) FAILS(pclose, ECHILD) FAILS(wait, ECHILD) FAILS(waitpid, ECHILD)
FAILS(setuid, EPERM) FAILS(setgid, EPERM) FAILS(seteuid, EPERM) FAILS(setegid, EPERM) FAILS(setgroups, EPERM)
FAILS(tcgetattr, ENOTTY) FAILS(tcsetattr, ENOTTY) FINDS_NOTHING(ttyname, ENOTTY) FINDS_NOTHING(getlogin, ENXIO)
FINDS_NOTHING(getpwuid, ENOENT) FINDS_NOTHING(getpwnam, ENOENT)
FINDS_NOTHING(getgrgid, ENOENT) FINDS_NOTHING(getgrnam, ENOENT)

/* It has no result that means failure, and 0 says that no earlier alarm was pending. */
unsigned alarm(unsigned seconds) { return errno = ENOSYS, 0; }

ABSENT(socket) ABSENT(socketpair) ABSENT(bind) ABSENT(connect) ABSENT(listen) ABSENT(accept) ABSENT(shutdown)
ABSENT(getsockname) ABSENT(getpeername) ABSENT(getsockopt) ABSENT(setsockopt)
ABSENT(send) ABSENT(sendto) ABSENT(recv) ABSENT(recvfrom) FINDS_NOTHING(gethostbyname, ENOSYS)

int getaddrinfo(void) {
    enum { EAI_SYSTEM = -11 };
    return errno = ENOSYS, EAI_SYSTEM;
}

void freeaddrinfo(void *list) {}
const char *gai_strerror(int number) { return "System error"; }

static char *loading_error;

static void *fail_to_load(void) {
    loading_error = "shared libraries are not supported";
    return errno = ENOSYS, NULL;
}

void *dlopen(const char *path, int flags) { return fail_to_load(); }
void *dlsym(void *library, const char *name) { return fail_to_load(); }

char *dlerror(void) {
    char *error = loading_error;
    loading_error = NULL;
    return error;
}
