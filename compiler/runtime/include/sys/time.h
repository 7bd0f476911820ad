/* The time of day, from POSIX. */
#ifndef _SYS_TIME_H
#define _SYS_TIME_H

typedef long time_t, suseconds_t;

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

int gettimeofday(struct timeval *, void *);

#endif
