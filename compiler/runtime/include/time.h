/* Date and time (C11 7.27). Local time is UTC. */
#ifndef _TIME_H
#define _TIME_H

#include <bits/timespec.h>

typedef unsigned size_t;
typedef long clock_t, time_t;

#define NULL ((void *)0)
#define CLOCKS_PER_SEC ((clock_t)1000000)
#define TIME_UTC 1
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
#define CLOCK_MONOTONIC_RAW 4
#define TIMER_ABSTIME 1

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

clock_t clock(void);
time_t time(time_t *), mktime(struct tm *);
double difftime(time_t, time_t);
int timespec_get(struct timespec *, int);
struct tm *gmtime(const time_t *), *localtime(const time_t *);
char *asctime(const struct tm *), *ctime(const time_t *);
size_t strftime(char *, size_t, const char *, const struct tm *);

/* From POSIX. A program may use these names for things of its own. */
__attribute__((__mipskit_replaceable__)) int clock_gettime(int, struct timespec *),
    clock_getres(int, struct timespec *), nanosleep(const struct timespec *, struct timespec *),
    clock_nanosleep(int, int, const struct timespec *, struct timespec *), clock_settime(int, const struct timespec *);
__attribute__((__mipskit_replaceable__)) struct tm *gmtime_r(const time_t *, struct tm *),
    *localtime_r(const time_t *, struct tm *);
__attribute__((__mipskit_replaceable__)) char *strptime(const char *, const char *, struct tm *),
    *asctime_r(const struct tm *, char *), *ctime_r(const time_t *, char *);
__attribute__((__mipskit_replaceable__)) time_t timegm(struct tm *);
__attribute__((__mipskit_replaceable__)) void tzset(void);
__attribute__((__mipskit_replaceable__)) extern char *tzname[2];
__attribute__((__mipskit_replaceable__)) extern long timezone;
__attribute__((__mipskit_replaceable__)) extern int daylight;
__attribute__((__mipskit_replaceable__)) typedef int clockid_t;

#endif
