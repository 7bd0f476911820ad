/* The types that <pthread.h> and <threads.h> share. Each is as large as glibc's, and starts as zeros where glibc's
   does. */
#ifndef _BITS_THREAD_TYPES_H
#define _BITS_THREAD_TYPES_H

struct __thread_state;

struct __mutex {
    int __depth;
    struct __thread_state *__waiters, *__owner;
    int __kind, __spare[2];
};

struct __condition {
    struct __thread_state *__waiters;
    int __clock;
    long long __spare[5];
};

#endif
