/* The scheduler of cooperative threads.

   One thread runs at a time. It keeps the processor until it blocks, yields, sleeps or ends, and then the thread that
   has been ready for longest takes over. No timer interrupts a thread, so every run of a program is the same, and the
   rest of the library needs no locks.

   Each blocked thread is in the queue of the mutex, condition or other thing that it waits for. When no thread is
   ready, the process sleeps until the earliest deadline. If there is none, the threads are in a deadlock. */
#include <stdlib.h>

#include "../system/call.h"
#include "thread.h"

/* A thread yields at every so-manyth lock. A prime keeps that from always falling on the same lock of a short loop. */
enum { LOCKS_PER_TURN = 61 };

/* The compiler adds this to the address of every _Thread_local variable. A file that has any defines it too. */
__attribute__((weak)) int __thread_local_offset;

extern u32 __blocked_signals;

/* Saves the registers on the current stack, stores $sp in `from`, and returns on the stack `to`. */
void __switch_stacks(void **from, void *to);

static thread main_thread;
thread *__current_thread = &main_thread;

static queue ready;

/* The blocked threads that have a deadline, earliest first. */
static thread *sleepers;

/* SPIM and MARS have no clock. There, time passes a little whenever it is asked for, and jumps to each deadline. */
static nanoseconds imagined_time;

nanoseconds __time_on(int clock) {
    struct timespec now;
    return __system_clock(clock, &now) < 0 ? imagined_time += 1000 : nanoseconds_of(&now);
}

nanoseconds __deadline_at(int clock, const struct timespec *time) {
    if (!time) return NO_DEADLINE;
    nanoseconds left = nanoseconds_of(time) - __time_on(clock);
    return __time_on(CLOCK_MONOTONIC) + left;
}

static void enqueue(queue *threads, thread *added) {
    thread *last = *threads ? *threads : added;
    added->next = last->next;
    last->next = added;
    *threads = added;
}

static void dequeue(queue *threads, thread *removed) {
    thread *previous = *threads;
    while (previous->next != removed) previous = previous->next;
    previous->next = removed->next;
    if (*threads == removed) *threads = previous == removed ? NULL : previous;
}

void __make_ready(thread *new) { enqueue(&ready, new); }

NOINLINE void __wake_thread(thread *blocked) {
    dequeue(blocked->waits_in, blocked);
    blocked->waits_in = NULL;
    if (blocked->deadline != NO_DEADLINE) {
        thread **link = &sleepers;
        while (*link != blocked) link = &(*link)->next_sleeper;
        *link = blocked->next_sleeper;
    }
    enqueue(&ready, blocked);
}

void __wake_one(queue *waiters) {
    if (*waiters) __wake_thread((*waiters)->next);
}

void __wake_all(queue *waiters) {
    while (*waiters) __wake_one(waiters);
}

/* Wakes the threads whose deadlines have passed. If no thread is ready, it first sleeps until there is one. */
static NOINLINE void wake_sleepers(bool may_sleep) {
    nanoseconds now = __time_on(CLOCK_MONOTONIC), left = sleepers->deadline - now;
    if (may_sleep && left > 0) {
        __system_sleep(&(struct timespec){left / 1000000000, left % 1000000000});
        imagined_time = now = sleepers->deadline;
    }
    while (sleepers && sleepers->deadline <= now) {
        sleepers->has_timed_out = true;
        __wake_thread(sleepers);
    }
}

static _Noreturn void report_deadlock(void) {
    static const char message[] = "deadlock: every thread is waiting for another thread\n";
    __system_write(2, message, sizeof message - 1);
    abort();
}

/* Runs the first ready thread. The current one must be in a queue, and this returns when its turn comes again. */
static NOINLINE void run_next(void) {
    if (sleepers) wake_sleepers(!ready);
    if (!ready) report_deadlock();
    thread *self = __current_thread, *next = ready->next;
    dequeue(&ready, next);
    if (next == self) return;
    self->saved_errno = errno, self->saved_signal_mask = __blocked_signals;
    errno = next->saved_errno, __blocked_signals = next->saved_signal_mask;
    if (next->thread_local_offset != __thread_local_offset) {
        __thread_local_offset = next->thread_local_offset;
        /* Code from gcc adds the thread pointer to those addresses instead. */
        __system_call(SYS_set_thread_area, __thread_local_offset);
    }
    __current_thread = next;
    __switch_stacks(&self->stack_pointer, next->stack_pointer);
}

int __wait_in(queue *waiters, nanoseconds deadline, bool is_cancellable) {
    thread *self = __current_thread;
    self->waits_in = waiters, self->deadline = deadline;
    self->has_timed_out = false, self->waits_cancellably = is_cancellable;
    enqueue(waiters, self);
    if (deadline != NO_DEADLINE) {
        thread **link = &sleepers;
        while (*link && (*link)->deadline <= deadline) link = &(*link)->next_sleeper;
        self->next_sleeper = *link;
        *link = self;
    }
    run_next();
    return self->has_timed_out ? ETIMEDOUT : 0;
}

int sched_yield(void) {
    if (sleepers) wake_sleepers(false);
    enqueue(&ready, __current_thread);
    run_next();
    return 0;
}

void __share_time(void) {
    static unsigned locks;
    if ((ready || sleepers) && ++locks == LOCKS_PER_TURN) locks = 0, sched_yield();
}
