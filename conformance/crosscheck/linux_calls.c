// Linux's system calls through glibc. check_linux_calls.py compares what this prints under mipskit and under QEMU,
// each in an empty folder.
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

// Prints an expression, its value, and the error if that is -1.
#define SHOW(expression) (errno = 0, show(#expression, (long)(expression)))

static long show(const char *text, long value) {
    printf("%s = %ld %s\n", text, value, value == -1 ? strerrorname_np(errno) : "");
    return value;
}

static struct stat status;

static struct stat *of(const char *name) {
    memset(&status, 0, sizeof status);
    lstat(name, &status);
    return &status;
}

static void show_contents(int file) {
    char text[64] = "";
    pread(file, text, sizeof text - 1, 0);
    printf("holds \"%s\"\n", text);
}

static void descriptors(void) {
    char text[8] = "", more[8] = "";
    int file = open("a", O_RDWR | O_CREAT | O_CLOEXEC, 0640), copy = dup(file);
    SHOW(write(file, "hello", 5));
    SHOW(lseek(copy, 0, SEEK_CUR));
    SHOW(pwrite(file, "J", 1, 0));
    SHOW(pwrite(file, "J", 1, -1));
    SHOW(lseek(file, 0, SEEK_CUR));
    SHOW(lseek(file, -9, SEEK_END));
    SHOW(fcntl(file, F_GETFD));
    SHOW(fcntl(copy, F_GETFD));
    SHOW(fcntl(copy, F_SETFL, O_APPEND));
    SHOW(fcntl(file, F_GETFL) & (O_APPEND | O_ACCMODE));
    lseek(file, 0, SEEK_SET);
    SHOW(write(file, "!", 1));
    show_contents(file);
    int log = open("a", O_WRONLY | O_APPEND);
    SHOW(fcntl(log, F_SETFL, 0));
    SHOW(write(log, "C", 1));
    SHOW(read(log, text, 1));
    show_contents(file);
    struct iovec pieces[] = {{text, 2}, {more, 7}};
    SHOW(preadv(file, pieces, 2, 1));
    puts(text), puts(more);
    SHOW(pwritev(log, pieces, 1, 6));
    SHOW(ftruncate(file, 7));
    SHOW(ftruncate(file, -1));
    SHOW(truncate("a", 3));
    show_contents(file);
    SHOW(dup3(file, file, 0));
    SHOW(dup2(file, 40));
    SHOW(fcntl(file, F_DUPFD, 40));
    struct flock lock = {.l_type = F_WRLCK};
    SHOW(fcntl(file, F_SETLK, &lock));
    SHOW(fcntl(file, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK);
    SHOW(fsync(file));
    close(file), close(copy), close(log), close(40), close(41);
    SHOW(close(file));
}

static void names(void) {
    char text[PATH_MAX] = "", start[PATH_MAX];
    SHOW(of("a")->st_mode);
    SHOW(open("a", O_RDONLY | O_DIRECTORY));
    SHOW(open("a/", O_RDONLY));
    SHOW(open("a", O_WRONLY | O_CREAT | O_EXCL, 0600));
    SHOW(mkdir("d", 0750));
    SHOW(mkdir("d", 0750));
    SHOW(of("d")->st_mode);
    SHOW(open("d", O_WRONLY));
    SHOW(link("a", "d/hard"));
    ino_t inode = of("a")->st_ino;
    SHOW(of("d/hard")->st_ino == inode && status.st_nlink == 2);
    SHOW(of("d")->st_ino == inode);
    SHOW(symlink("hard", "d/soft"));
    SHOW(readlink("d/soft", text, 3));
    SHOW(readlink("a", text, 3));
    SHOW(readlink("missing", text, 3));
    SHOW(S_ISLNK(of("d/soft")->st_mode));
    SHOW(stat("d/soft", &status) == 0 && status.st_ino == inode);
    SHOW(open("d/soft", O_RDONLY | O_NOFOLLOW));
    SHOW(chmod("a", 0600));
    SHOW(of("a")->st_mode);
    SHOW(access("a", R_OK | W_OK));
    SHOW(access("a", X_OK));
    SHOW(utime("a", &(struct utimbuf){1000, 2000}));
    SHOW(of("a")->st_mtime);
    umask(0);
    SHOW(close(creat("open", 0666)) + of("open")->st_mode);
    SHOW(umask(077));
    SHOW(close(creat("closed", 0666)) + of("closed")->st_mode);

    int folder = open("d", O_RDONLY | O_DIRECTORY);
    SHOW(read(folder, text, 1));
    SHOW(mkdirat(folder, "inner", 0700));
    SHOW(renameat2(folder, "hard", AT_FDCWD, "a", RENAME_NOREPLACE));
    SHOW(renameat(AT_FDCWD, "open", folder, "moved"));
    SHOW(fstatat(folder, "moved", &status, 0));
    SHOW(rmdir("d"));
    struct dirent **entries;
    for (int count = SHOW(scandir("d", &entries, NULL, alphasort)), i = 0; i < count; i++)
        printf("%s %d\n", entries[i]->d_name, entries[i]->d_type);
    SHOW(getcwd(start, sizeof start) != NULL);
    SHOW(getcwd(text, 2) == NULL && errno == ERANGE);
    SHOW(chdir("a"));
    SHOW(fchdir(folder));
    puts(getcwd(text, sizeof text) + strlen(start));
    puts(realpath("soft", text) + strlen(start));
    SHOW(unlinkat(AT_FDCWD, "inner", AT_REMOVEDIR));
    SHOW(chdir(".."));
    SHOW(unlink("d"));
}

static void many_entries(void) {
    char name[32];
    mkdir("many", 0700);
    for (int i = 0; i < 1500; i++)
        sprintf(name, "many/a longer name %d", i), close(creat(name, 0600));
    DIR *folder = opendir("many");
    int removed = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        removed += unlinkat(dirfd(folder), entry->d_name, 0) == 0;
    SHOW(removed);
    SHOW(rmdir("many"));
}

static void mappings(void) {
    volatile char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages[0] = pages[4096] = 7;
    SHOW(madvise((void *)pages, 4096, MADV_DONTNEED));
    SHOW(pages[0] * 10 + pages[4096]);
    SHOW(mmap((void *)pages, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == pages);
    SHOW(munmap((void *)pages, 0));
    int file = open("a", O_RDWR);
    volatile char *shared = mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 0);
    pwrite(file, "z", 1, 1);
    SHOW(shared[0] * 1000 + shared[1]);
}

static sigjmp_buf escape;

static void note(int signal, siginfo_t *information, void *context) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    printf("caught %d %d, blocked %d\n", signal, information->si_signo, sigismember(&blocked, signal));
}

static void leave(int signal) {
    siglongjmp(escape, signal);
}

static void signals(void) {
    sigset_t set, pending;
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
    SHOW(raise(SIGUSR1));
    SHOW(kill(getpid(), SIGUSR2));
    sigemptyset(&set), sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    SHOW(raise(SIGUSR1));
    SHOW(sigpending(&pending) + sigismember(&pending, SIGUSR1));
    SHOW(sigprocmask(SIG_UNBLOCK, &set, NULL));
    SHOW(sigprocmask(99, &set, NULL));
    SHOW(signal(SIGKILL, SIG_IGN));
    signal(SIGINT, leave);
    for (volatile int round = 0; round < 2; round++)
        if (SHOW(sigsetjmp(escape, 1)) == 0)
            raise(SIGINT);
    SHOW(raise(SIGUSR1));
}

static void pipes(void) {
    int ends[2];
    char text[8];
    SHOW(pipe(ends));
    SHOW(write(ends[1], "abc", 3));
    SHOW(lseek(ends[0], 0, SEEK_SET));
    SHOW(read(ends[0], text, sizeof text));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    SHOW(read(ends[0], text, sizeof text));
    close(ends[1]);
    SHOW(read(ends[0], text, sizeof text));
    pipe(ends);
    close(ends[0]);
    signal(SIGPIPE, SIG_IGN);
    SHOW(write(ends[1], "abc", 3));
    SHOW(wait(NULL));
}

int main(void) {
    descriptors();
    names();
    many_entries();
    mappings();
    signals();
    pipes();
}
