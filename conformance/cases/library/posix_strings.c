/* Patterns, paths, the environment, addresses, and the string functions that C does not have. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    static const char *patterns[] = {"*", "*.c", "a?c", "[a-c]*", "[!a]*", "*/*", "\\*", "[[:upper:]]*",
                                     "[a", "*b*b*c", ".*"};
    static const char *names[] = {"", "abc", "x.c", ".c", "a/b.c", "a/.c", "*", "Abbc", "[a"};
    static const int flags[] = {0, FNM_PATHNAME | FNM_PERIOD, FNM_NOESCAPE | FNM_CASEFOLD};
    for (int p = 0; p < 11; p++, puts(""))
        for (int f = 0; f < 3; f++, putchar(' '))
            for (int n = 0; n < 9; n++) putchar(fnmatch(patterns[p], names[n], flags[f]) ? '.' : 'x');

    static const char *paths[] = {"", "/", "a", "a/", "/a", "a/b//", "/a//b"};
    char text[40], copy[40];
    for (int i = 0; i < 7; i++) printf("%s:%s ", dirname(strcpy(text, paths[i])), basename(strcpy(copy, paths[i])));

    setenv("ONE", "1", 0), setenv("ONE", "2", 0), setenv("ON", "3", 1), putenv(strcpy(copy, "TWO=4")), unsetenv("ON");
    printf("\n%s %d %s %d\n", getenv("ONE"), !getenv("ON"), getenv("TWO"), setenv("A=", "", 1));

    struct in_addr address;
    printf("%d %d", inet_pton(AF_INET, "1.2.3.256", &address), inet_pton(AF_INET, "1.2.3", &address));
    printf(" %d", inet_pton(AF_INET, "10.0.0.255", &address));
    printf(" %x %s\n", ntohl(address.s_addr), inet_ntoa(address));

    const char *hay = "one Two two";
    printf("%s|%s|%s|%s|", strcasestr(hay, "TWO"), (char *)memmem(hay, 11, "two", 3), (char *)memrchr(hay, 'w', 9),
           strchrnul(hay, 'x'));
    printf("%d %d\n", (int)((char *)memccpy(text, hay, ' ', 11) - text), (int)(stpncpy(text, "ab", 5) - text));
    unsigned seed = 7;
    printf("%s; %s; %d\n", strerror(ECANCELED), strerror_r(ENOENT, text, sizeof text), rand_r(&seed));
}
