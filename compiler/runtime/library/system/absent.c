/* The functions for what the machine cannot do: other processes, timers, terminals, shared libraries and the network. A
   program that mentions these links, and each of them fails when it is called. The headers have their real types. */
#include "system.h"

#define FAILS(name, number) int name(void) { return posix_result(-number); }
#define ABSENT(name) FAILS(name, ENOSYS)
#define FINDS_NOTHING(name, number) void *name(void) { return errno = number, NULL; }

ABSENT(fork) ABSENT(vfork) ABSENT(execl) ABSENT(execle) ABSENT(execlp) ABSENT(execv) ABSENT(execvp) ABSENT(execve)
ABSENT(setsid) ABSENT(setpgid) ABSENT(nice) ABSENT(setpriority) ABSENT(setrlimit) ABSENT(setitimer) ABSENT(pause)
ABSENT(mkfifo) ABSENT(mknod) ABSENT(dlclose) ABSENT(sigsuspend) ABSENT(statvfs) ABSENT(fstatvfs) ABSENT(mlock)
ABSENT(daemon) FAILS(sethostname, EPERM) FAILS(clock_settime, EPERM)
ABSENT(munlock) FAILS(setreuid, EPERM) FAILS(setregid, EPERM) FAILS(chroot, EPERM)
FAILS(tcdrain, ENOTTY) FAILS(tcflush, ENOTTY) FAILS(tcgetpgrp, ENOTTY) FAILS(tcsetpgrp, ENOTTY)
FINDS_NOTHING(popen, ENOSYS) FAILS(pclose, ECHILD) FAILS(wait, ECHILD) FAILS(waitpid, ECHILD)
FAILS(setuid, EPERM) FAILS(setgid, EPERM) FAILS(seteuid, EPERM) FAILS(setegid, EPERM) FAILS(setgroups, EPERM)
FAILS(tcgetattr, ENOTTY) FAILS(tcsetattr, ENOTTY) FINDS_NOTHING(ttyname, ENOTTY) FINDS_NOTHING(getlogin, ENXIO)
FINDS_NOTHING(getpwuid, ENOENT) FINDS_NOTHING(getpwnam, ENOENT)
FINDS_NOTHING(getgrgid, ENOENT) FINDS_NOTHING(getgrnam, ENOENT) FINDS_NOTHING(getpwent, ENOENT)

void setpwent(void) {}
void endpwent(void) {}

#define HAS_NO_ENTRY(name) \
    int name(int key, void *entry, char *buffer, size_t size, void **result) { return *result = NULL, 0; }

HAS_NO_ENTRY(getpwuid_r) HAS_NO_ENTRY(getpwnam_r) HAS_NO_ENTRY(getgrgid_r) HAS_NO_ENTRY(getgrnam_r)

/* Describing the new process succeeds, so that it is starting the process that fails. */
#define RETURNS(name, number) int posix_spawn##name(void) { return number; }

RETURNS(, ENOSYS) RETURNS(p, ENOSYS) RETURNS(attr_init, 0) RETURNS(attr_destroy, 0) RETURNS(attr_setflags, 0)
RETURNS(attr_setpgroup, 0) RETURNS(attr_setsigmask, 0) RETURNS(attr_setsigdefault, 0) RETURNS(_file_actions_init, 0)
RETURNS(_file_actions_destroy, 0) RETURNS(_file_actions_addclose, 0) RETURNS(_file_actions_adddup2, 0)
RETURNS(_file_actions_addopen, 0)

/* alarm has no result that means failure, and 0 says that no earlier alarm was pending. */
unsigned alarm(unsigned seconds) { return errno = ENOSYS, 0; }

ABSENT(socket) ABSENT(socketpair) ABSENT(bind) ABSENT(connect) ABSENT(listen) ABSENT(accept) ABSENT(shutdown)
ABSENT(getsockname) ABSENT(getpeername) ABSENT(getsockopt) ABSENT(setsockopt)
ABSENT(sendmsg) ABSENT(recvmsg) ABSENT(send) ABSENT(sendto) ABSENT(recv) ABSENT(recvfrom)
FINDS_NOTHING(gethostbyname, ENOSYS)

int getaddrinfo(void) {
    enum { EAI_SYSTEM = -11 };
    return errno = ENOSYS, EAI_SYSTEM;
}

int getnameinfo(void) { return getaddrinfo(); }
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
