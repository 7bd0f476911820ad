/* The forms of sleep, poll, read and write that let other threads run meanwhile. The first pthread_create puts them in
   place of the plain system calls, which would stop the whole process. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>

#include "../system/call.h"
#include "thread.h"

/* How long a thread that waits for a descriptor sleeps before it looks again. */
enum { POLL_INTERVAL = 1000000 };

/* A thread that does not mean to be cancelled goes back to sleep if it is woken early. */
static void sleep_until(nanoseconds deadline) {
    queue alone = NULL;
    do pthread_testcancel();
    while (__wait_in(&alone, deadline, true) != ETIMEDOUT);
}

static int sleep_cooperatively(const struct timespec *duration) {
    if (duration->tv_sec < 0 || !is_valid_time(duration)) return -EINVAL;
    sleep_until(__time_on(CLOCK_MONOTONIC) + nanoseconds_of(duration));
    return 0;
}

static int poll_cooperatively(struct pollfd *entries, size_t count, int milliseconds) {
    nanoseconds deadline = milliseconds < 0 ? NO_DEADLINE : __time_on(CLOCK_MONOTONIC) + milliseconds * 1000000LL;
    for (bool is_first = true;; is_first = false) {
        int ready = __system_call(SYS_poll, entries, count, 0);
        if (ready != 0) return ready;
        nanoseconds now = __time_on(CLOCK_MONOTONIC), next = is_first ? now : now + POLL_INTERVAL;
        if (now >= deadline && !is_first) return 0;
        sleep_until(next < deadline && count > 0 ? next : deadline);
    }
}

/* Only a pipe that the program has made can keep one thread waiting for another. */
static bool may_block(int descriptor) {
    return descriptor > 2 && __system_seek(descriptor, 0, SEEK_CUR) == -ESPIPE &&
           !(__system_call(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK);
}

static int read_cooperatively(int descriptor, void *buffer, size_t size) {
    if (size > 0 && may_block(descriptor)) poll_cooperatively(&(struct pollfd){descriptor, POLLIN}, 1, -1);
    return __system_read(descriptor, buffer, size);
}

/* A pipe that is ready for writing has room for PIPE_BUF bytes. */
static int write_cooperatively(int descriptor, const void *bytes, size_t size) {
    if (!may_block(descriptor)) return __system_write(descriptor, bytes, size);
    for (size_t done = 0; done < size;) {
        poll_cooperatively(&(struct pollfd){descriptor, POLLOUT}, 1, -1);
        int count = __system_write(descriptor, (const byte *)bytes + done, smaller(size - done, PIPE_BUF));
        if (count < 0) return done ? (int)done : count;
        done += count;
    }
    return size;
}

void __make_waits_cooperative(void) {
    __descriptor_device.read = read_cooperatively;
    __descriptor_device.write = write_cooperatively;
    __sleep = sleep_cooperatively;
    __poll = poll_cooperatively;
}
