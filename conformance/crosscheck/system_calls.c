/* Linked with glibc, this makes the system calls that the benchmarks do not. QEMU prints the same. */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static __thread int thread_local = 41;
static jmp_buf escape;

static void files(void) {
    FILE *file = fopen("first.txt", "w+");
    fprintf(file, "%s %d\n", "alpha", 1);
    fseek(file, -2, SEEK_CUR);
    fputs("23\n", file);
    rewind(file);
    char line[32];
    printf("read back: %s", fgets(line, sizeof line, file));
    fclose(file);

    struct stat status;
    printf("rename: %d\n", rename("first.txt", "second.txt"));
    printf("old name: %s\n", stat("first.txt", &status) ? strerror(errno) : "still there");
    int descriptor = open("second.txt", O_RDWR | O_APPEND);
    struct iovec pieces[] = {{"be", 2}, {"ta\n", 3}};
    printf("writev: %zd\n", writev(descriptor, pieces, 2));
    fstat(descriptor, &status);
    printf("size %ld, regular %d\n", (long)status.st_size, S_ISREG(status.st_mode));
    char *mapped = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    printf("mapped: %s", mapped + 9);
    printf("exclusive: %s\n", open("second.txt", O_CREAT | O_EXCL | O_WRONLY, 0600) < 0 ? strerror(errno) : "made");
    close(descriptor);
    printf("closed: %s\n", read(descriptor, line, 1) < 0 ? strerror(errno) : "open");
    printf("unlink: %d\n", unlink("second.txt"));
}

static void memory(void) {
    unsigned char *block = calloc(1, 1 << 20);
    block[1000] = 7;
    block = realloc(block, 4 << 20);
    printf("large block: %d %d\n", block[1000], block[1001]);
    free(block);

    unsigned *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (unsigned addend = 1; addend < 3; addend++) {
        code[0] = 0x03e00008;          /* jr $ra */
        code[1] = 0x24820000 | addend; /* addiu $v0, $a0, addend */
        __builtin___clear_cache((char *)code, (char *)(code + 2));
        printf("new code: %d\n", ((int (*)(int))code)(thread_local));
    }
}

static int apply(int (*function)(int), int value) {
    return function(value);
}

static int give_up(const void *left, const void *right) {
    longjmp(escape, left != right);
}

int main(void) {
    files();
    memory();

    int offset = ++thread_local;
    int add(int value) { return value + offset; }
    int (*volatile through_trampoline)(int) = add;
    printf("nested function: %d\n", apply(through_trampoline, 1));

    int values[] = {3, 1, 2};
    if (setjmp(escape) == 0)
        qsort(values, 3, sizeof *values, give_up);
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    usleep(2000);
    clock_gettime(CLOCK_MONOTONIC, &after);
    printf("time passes: %d\n", difftime(after.tv_sec, before.tv_sec) + (after.tv_nsec - before.tv_nsec) / 1e9 >= 0.002);
    return 0;
}
