/* A program may use the names that POSIX adds to a header for things of its own. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

typedef unsigned long long ulong;
typedef char *key_t;
static int link[3] = {1, 2, 3}, daylight = 4;
double pipe = 5, timezone = 6;
static int select(int a) { return a; }
int kill(const char *name) { return *name - 'a'; }

int main(void) { return link[0] + daylight + pipe + timezone + select(sizeof(ulong)) + kill("b") != 25; }
