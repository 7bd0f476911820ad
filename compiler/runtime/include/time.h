/* Date and time (C11 7.27). Local time is UTC. */
#ifndef _TIME_H
#define _TIME_H

typedef unsigned size_t;
typedef long clock_t, time_t;

#define NULL ((void *)0)
#define CLOCKS_PER_SEC ((clock_t)1000000)
#define TIME_UTC 1
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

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
    nanosleep(const struct timespec *, struct timespec *);
__attribute__((__mipskit_replaceable__)) struct tm *gmtime_r(const time_t *, struct tm *),
    *localtime_r(const time_t *, struct tm *);

#endif
