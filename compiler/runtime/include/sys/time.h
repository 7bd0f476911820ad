/* The time of day, from POSIX and BSD. */
#ifndef _SYS_TIME_H
#define _SYS_TIME_H

#include <sys/select.h>

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

struct itimerval {
    struct timeval it_interval, it_value;
};

#define ITIMER_REAL 0
#define ITIMER_VIRTUAL 1
#define ITIMER_PROF 2

#define timerisset(time) ((time)->tv_sec || (time)->tv_usec)
#define timerclear(time) ((time)->tv_sec = (time)->tv_usec = 0)
#define timercmp(a, b, op) ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec op (b)->tv_usec : (a)->tv_sec op (b)->tv_sec)
#define timeradd(a, b, sum) __add_times(a, b, 1, sum)
#define timersub(a, b, difference) __add_times(a, b, -1, difference)
void __add_times(const struct timeval *, const struct timeval *, int, struct timeval *);

int gettimeofday(struct timeval *, void *);
__attribute__((__mipskit_replaceable__)) int utimes(const char *, const struct timeval[2]),
    setitimer(int, const struct itimerval *, struct itimerval *);

#endif
