/* Waiting for descriptors, from POSIX. */
#include <poll.h>
#include <sys/select.h>

#include "call.h"

static int poll_system(struct pollfd *entries, size_t count, int milliseconds) {
    return __system_call(SYS_poll, entries, count, milliseconds);
}

int (*__poll)(struct pollfd *, size_t, int) = poll_system;

int poll(struct pollfd *entries, nfds_t count, int milliseconds) {
    return posix_result(__poll(entries, count, milliseconds));
}

/* Leaves the descriptor in the set only if it is ready, and returns whether it is left there. */
static bool keep_if(bool is_ready, int descriptor, fd_set *set) {
    if (set && !is_ready) FD_CLR(descriptor, set);
    return set && FD_ISSET(descriptor, set);
}

int select(int limit, fd_set *readable, fd_set *writable, fd_set *failed, struct timeval *timeout) {
    enum { MAX_SECONDS = 2000000 };
    if (limit < 0 || limit > FD_SETSIZE) return posix_result(-EINVAL);
    if (timeout && (timeout->tv_sec < 0 || timeout->tv_usec < 0)) return posix_result(-EINVAL);
    struct pollfd entries[limit + 1];
    int count = 0, ready = 0;
    for (int descriptor = 0; descriptor < limit; descriptor++) {
        int events = keep_if(true, descriptor, readable) * POLLIN | keep_if(true, descriptor, writable) * POLLOUT;
        if (events) entries[count++] = (struct pollfd){descriptor, events};
    }
    int milliseconds =
        timeout ? (int)smaller(timeout->tv_sec, MAX_SECONDS) * 1000 + (timeout->tv_usec + 999) / 1000 : -1;
    if (poll(entries, count, milliseconds) < 0) return -1;
    for (struct pollfd *entry = entries; entry < entries + count; entry++) {
        if (entry->revents & POLLNVAL) return posix_result(-EBADF);
        ready += keep_if(entry->revents & (POLLIN | POLLHUP | POLLERR), entry->fd, readable);
        ready += keep_if(entry->revents & (POLLOUT | POLLERR), entry->fd, writable);
    }
    for (int descriptor = 0; descriptor < limit; descriptor++) keep_if(false, descriptor, failed);
    return ready;
}
