/* Linux's simple devices need no allowed folder. */
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    char first[16], second[16], zeros[16] = {0};
    FILE *zero = fopen("/dev/zero", "r"), *random = fopen("/dev/urandom", "r"), *full = fopen("/dev/full", "w");
    assert(fread(first, 16, 1, zero) == 1 && memcmp(first, zeros, 16) == 0);
    assert(fread(first, 16, 1, random) == 1 && fread(second, 16, 1, random) == 1 && memcmp(first, second, 16) != 0);
    assert(fputs("lost", full) >= 0 && fflush(full) == EOF && errno == ENOSPC && ferror(full));
}
