/* Creating, ending, joining and cancelling threads, from POSIX.

   Each thread but the main one has one block of memory. From its lowest address up, the block holds a guard that
   faults if the stack overflows, the stack, the thread's state, and its copy of the _Thread_local variables. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../system/call.h"
#include "thread.h"

enum { PAGE_BYTES = 4096, MAX_STACK_BYTES = 1 << 30 };

/* SPIM and MARS have little memory and cannot map it, so there a stack is a small block of the heap, with no guard. */
#ifdef __mipskit_spim__
enum { GUARD_BYTES = 0, DEFAULT_STACK_BYTES = 1 << 16 };

static char *get_memory(size_t size) { return malloc(size); }
static void free_stack(thread *ended) {}
static void free_memory(thread *ended) { free(ended->memory); }
#else
enum { GUARD_BYTES = 16 * PAGE_BYTES, DEFAULT_STACK_BYTES = 1 << 20, GAP_BYTES = 8 << 20 };

/* Blocks are mapped from high addresses down. A gap is left above each, where a frame of the thread before it faults
   if it is large enough to jump over its guard. */
static char *map_below_gap(size_t size, size_t gap) {
    int memory = __system_call(SYS_mmap, 0, size + gap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if ((u32)memory >= -(u32)PAGE_BYTES) return NULL;
    if (gap) __system_call(SYS_munmap, memory + size, gap);
    __system_call(SYS_mprotect, memory, GUARD_BYTES, PROT_NONE);
    return (char *)memory;
}

static char *get_memory(size_t size) { return map_below_gap(size, GAP_BYTES) ?: map_below_gap(size, 0); }

/* The thread's state, which holds its result, lies above its stack and stays. */
static void free_stack(thread *ended) {
    if (!ended->memory) return;
    size_t bytes = (char *)ended - (char *)ended->memory;
    __system_call(SYS_munmap, ended->memory, bytes);
    ended->memory = (char *)ended, ended->memory_size -= bytes;
}

static void free_memory(thread *ended) {
    if (ended->memory) __system_call(SYS_munmap, ended->memory, ended->memory_size);
}
#endif

/* What __switch_stacks pops, and the words in which the function that it returns to may keep its arguments. */
struct switch_frame {
    double float_registers[6];
    u32 registers[9];
    void (*return_address)(void);
    u32 float_status, padding, argument_words[4];
};

extern u32 __blocked_signals;
u32 __float_status(void);

/* The linker gathers the _Thread_local variables of all files between these. The main thread uses them in place. */
extern char __start___thread_locals[] __attribute__((weak)), __stop___thread_locals[] __attribute__((weak));

static char *initial_thread_locals;
static int other_threads;

/* A thread cannot free the stack that it runs on, so that of the last thread to end is kept until later. */
static thread *abandoned;

INLINE size_t thread_local_bytes(void) { return (u32)__stop___thread_locals - (u32)__start___thread_locals; }
INLINE size_t whole_pages(size_t bytes) { return (bytes + PAGE_BYTES - 1) & -PAGE_BYTES; }

static void save_initial_thread_locals(void) {
    size_t size = thread_local_bytes();
    initial_thread_locals = size ? __system_grow_heap((size + 7) & -8) : NULL;
    if (initial_thread_locals) memcpy(initial_thread_locals, __start___thread_locals, size);
}

/* This constructor runs before the program's own. It is linked only if pthread_create is, which refers to it. */
__attribute__((section(".init_array.00001"))) static void (*volatile constructor)(void) = save_initial_thread_locals;

/* Returns a zeroed thread whose stack ends at the thread's own address, or null if there is no memory. */
static thread *allocate_thread(size_t stack_bytes) {
    size_t local_bytes = thread_local_bytes(), below = GUARD_BYTES + whole_pages(stack_bytes);
    if (stack_bytes > MAX_STACK_BYTES || (local_bytes && !initial_thread_locals)) return NULL;
    size_t size = below + whole_pages(sizeof(thread) + (local_bytes ? local_bytes + PAGE_BYTES : 0));
    char *memory = get_memory(size);
    if (!memory) return NULL;
    thread *new = memset(memory + below, 0, sizeof *new);
    new->memory = memory, new->memory_size = size;
    if (local_bytes) {
        /* An offset of whole pages keeps every variable aligned. */
        new->thread_local_offset = whole_pages((u32)(new + 1) - (u32)__start___thread_locals);
        memcpy((char *)((u32)__start___thread_locals + new->thread_local_offset), initial_thread_locals, local_bytes);
    }
    return new;
}

static void free_thread(thread *ended) {
    if (abandoned == ended) abandoned = NULL;
    free_memory(ended);
}

static void abandon(thread *ended) {
    if (abandoned && abandoned->is_detached) free_memory(abandoned);
    else if (abandoned) free_stack(abandoned);
    abandoned = ended;
}

static _Noreturn void run_thread(void) { pthread_exit(__current_thread->start(__current_thread->argument)); }

int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*start)(void *), void *argument) {
    (void)constructor;
    abandon(NULL);
    size_t stack_bytes = attributes ? attributes->__stack_size : DEFAULT_STACK_BYTES;
    thread *new = allocate_thread(stack_bytes);
    /* Threads that have had no turn yet may end in it, and give their stacks back. */
    if (!new && other_threads) sched_yield(), abandon(NULL), new = allocate_thread(stack_bytes);
    if (!new) return EAGAIN;
    struct switch_frame *frame = (struct switch_frame *)new - 1;
    *frame = (struct switch_frame){.return_address = run_thread, .float_status = __float_status()};
    new->stack_pointer = frame;
    new->start = start, new->argument = argument;
    new->is_detached = attributes && attributes->__detach_state == PTHREAD_CREATE_DETACHED;
    new->saved_signal_mask = __blocked_signals;
    other_threads++;
    __make_waits_cooperative();
    __make_ready(new);
    *id = (pthread_t)new;
    return 0;
}

void pthread_exit(void *result) {
    thread *self = __current_thread;
    self->ignores_cancellation = true;
    while (self->cleanups) __pop_cleanup(true);
    __destroy_specific_values();
    if (other_threads-- == 0) exit(0);
    self->result = result, self->has_finished = true;
    __wake_all(&self->joiners);
    abandon(self);
    for (queue never_woken = NULL;;) __wait_in(&never_woken, NO_DEADLINE, false);
}

int pthread_join(pthread_t id, void **result) {
    thread *joined = (thread *)id;
    if (!joined) return ESRCH;
    if (joined == __current_thread || __current_thread->joiners == joined) return EDEADLK;
    if (joined->is_detached || joined->joiners) return EINVAL;
    for (pthread_testcancel(); !joined->has_finished; pthread_testcancel())
        __wait_in(&joined->joiners, NO_DEADLINE, true);
    if (result) *result = joined->result;
    free_thread(joined);
    return 0;
}

int pthread_detach(pthread_t id) {
    thread *detached = (thread *)id;
    if (detached->is_detached) return EINVAL;
    detached->is_detached = true;
    if (detached->has_finished) free_thread(detached);
    return 0;
}

pthread_t pthread_self(void) { return (pthread_t)__current_thread; }
int pthread_equal(pthread_t first, pthread_t second) { return first == second; }

/* No fork ever succeeds, so these handlers are never due. */
int pthread_atfork(void (*prepare)(void), void (*in_parent)(void), void (*in_child)(void)) { return 0; }

int pthread_setname_np(pthread_t id, const char *name) {
    thread *named = (thread *)id;
    return strlen(name) < sizeof named->name ? strcpy(named->name, name), 0 : ERANGE;
}

int pthread_getname_np(pthread_t id, char *name, size_t size) {
    return memccpy(name, ((thread *)id)->name, 0, size) ? 0 : ERANGE;
}

/* A cancelled thread ends when it next waits for a condition, a semaphore, a thread, a descriptor or a time. */
int pthread_cancel(pthread_t id) {
    thread *target = (thread *)id;
    target->is_cancelled = true;
    if (target->waits_in && target->waits_cancellably && !target->ignores_cancellation) __wake_thread(target);
    if (target == __current_thread && target->cancels_asynchronously) pthread_testcancel();
    return 0;
}

void pthread_testcancel(void) {
    if (__current_thread->is_cancelled && !__current_thread->ignores_cancellation) pthread_exit(PTHREAD_CANCELED);
}

static int set_switch(bool *setting, int new, int *old) {
    if (new != 0 && new != 1) return EINVAL;
    if (old) *old = *setting;
    *setting = new;
    return 0;
}

int pthread_setcancelstate(int new, int *old) { return set_switch(&__current_thread->ignores_cancellation, new, old); }
int pthread_setcanceltype(int new, int *old) { return set_switch(&__current_thread->cancels_asynchronously, new, old); }

void __push_cleanup(struct __cleanup *cleanup) {
    cleanup->__outer = __current_thread->cleanups;
    __current_thread->cleanups = cleanup;
}

void __pop_cleanup(int runs) {
    struct __cleanup *cleanup = __current_thread->cleanups;
    __current_thread->cleanups = cleanup->__outer;
    if (runs) cleanup->__function(cleanup->__argument);
}

int pthread_attr_init(pthread_attr_t *attributes) { return *attributes = (pthread_attr_t){DEFAULT_STACK_BYTES}, 0; }
int pthread_attr_destroy(pthread_attr_t *attributes) { return 0; }

int pthread_attr_getstacksize(const pthread_attr_t *attributes, size_t *size) {
    return *size = attributes->__stack_size, 0;
}

int pthread_attr_setscope(pthread_attr_t *attributes, int scope) { return scope == PTHREAD_SCOPE_SYSTEM ? 0 : ENOTSUP; }

int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size) {
    return size >= PTHREAD_STACK_MIN ? attributes->__stack_size = size, 0 : EINVAL;
}

int pthread_attr_getdetachstate(const pthread_attr_t *attributes, int *state) {
    return *state = attributes->__detach_state, 0;
}

int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state) {
    if (state != PTHREAD_CREATE_JOINABLE && state != PTHREAD_CREATE_DETACHED) return EINVAL;
    return attributes->__detach_state = state, 0;
}
