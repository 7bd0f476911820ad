/* The compiler does not see the assembly file, so it may assume nothing about what is in it. */
// test: with unseen_part_other.s
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

double acos(double);
int take_errno(void);
/* These two have the names of the library's functions, and count their calls. */
void log(const char *message);
extern int calls;

static int notices;
void notice(void) { notices++; }

volatile double two = 2;

int main(void) {
    acos(two);
    assert(take_errno() == EDOM);

    log("starting");
    assert(calls == 1);

    int before = notices;
    rand();
    assert(notices == before + 1);

    printf("%c", '\n');
    assert(calls == 1);
}
