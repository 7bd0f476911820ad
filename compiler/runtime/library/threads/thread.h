/* What the parts of the thread library share. scheduler.c explains how threads take turns. */
#ifndef THREAD_H
#define THREAD_H

#include <limits.h>
#include <pthread.h>

#include "../system/system.h"

/* A time or a duration. Deadlines are times on CLOCK_MONOTONIC. */
typedef long long nanoseconds;

#define NO_DEADLINE LLONG_MAX

/* A first-in, first-out queue of threads. It points to the last thread of a circular list, and is null when empty. */
typedef struct __thread_state *queue;

typedef struct __thread_state {
    /* The switch of stacks leaves the thread's registers at this address while the thread is not running. */
    void *stack_pointer;
    /* The addresses of the thread's _Thread_local variables are those of the main thread's plus this. */
    int thread_local_offset;
    int saved_errno;
    u32 saved_signal_mask;

    /* The queue that the thread is blocked in, or null, and the thread behind it there or in the ready queue. */
    queue *waits_in;
    struct __thread_state *next;
    /* A thread that is blocked with a deadline is also in the list of sleepers. */
    nanoseconds deadline;
    struct __thread_state *next_sleeper;
    bool has_timed_out, waits_cancellably;

    void *(*start)(void *);
    void *argument, *result;
    queue joiners;
    bool has_finished, is_detached, is_cancelled, ignores_cancellation, cancels_asynchronously;
    struct __cleanup *cleanups;
    char name[16];

    /* The block that holds the thread's stack, its _Thread_local variables and this structure. */
    char *memory;
    size_t memory_size;

    /* A value counts only if it was set in the current generation of its key. */
    struct { void *value; u32 generation; } specific[PTHREAD_KEYS_MAX];
} thread;

extern thread *__current_thread;

/* Blocks the current thread in a queue. Returns 0 once it is woken, or ETIMEDOUT at the deadline. pthread_cancel wakes
   the thread only if the wait is cancellable. A caller must check again whatever it was waiting for. */
int __wait_in(queue *waiters, nanoseconds deadline, bool is_cancellable);

/* These make blocked threads ready. The current thread keeps running. */
void __wake_thread(thread *blocked), __wake_one(queue *waiters), __wake_all(queue *waiters);

/* Adds a new thread to the ready queue. */
void __make_ready(thread *new);

/* Yields now and then, so that a thread which polls a variable under a lock lets the others change it. */
void __share_time(void);

nanoseconds __time_on(int clock);

INLINE nanoseconds nanoseconds_of(const struct timespec *time) { return time->tv_sec * 1000000000LL + time->tv_nsec; }
INLINE bool is_valid_time(const struct timespec *time) { return (u32)time->tv_nsec < 1000000000; }

/* Converts a time on any clock to a deadline. A null pointer means that there is none. */
nanoseconds __deadline_at(int clock, const struct timespec *time);

/* Makes sleep, poll, read and write block only the thread that calls them. */
void __make_waits_cooperative(void);

/* Calls the destructors of the current thread's keys. */
void __destroy_specific_values(void);

#endif
