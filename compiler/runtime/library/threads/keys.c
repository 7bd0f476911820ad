/* Thread-specific values, from POSIX.

   Each key has a generation, which goes up when the key is created and again when it is deleted, so it is odd while the
   key exists. A thread's value carries the generation in which it was set, so a new key starts null in every thread. */
#include "thread.h"

static struct {
    u32 generation;
    void (*destructor)(void *);
} keys[PTHREAD_KEYS_MAX];

INLINE bool exists(pthread_key_t key) { return key < PTHREAD_KEYS_MAX && keys[key].generation % 2; }

int pthread_key_create(pthread_key_t *result, void (*destructor)(void *)) {
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        if (exists(key)) continue;
        keys[key].generation++, keys[key].destructor = destructor;
        *result = key;
        return 0;
    }
    return EAGAIN;
}

int pthread_key_delete(pthread_key_t key) { return exists(key) ? keys[key].generation++, 0 : EINVAL; }

int pthread_setspecific(pthread_key_t key, const void *value) {
    if (!exists(key)) return EINVAL;
    __current_thread->specific[key].value = (void *)value;
    __current_thread->specific[key].generation = keys[key].generation;
    return 0;
}

void *pthread_getspecific(pthread_key_t key) {
    bool is_set = key < PTHREAD_KEYS_MAX && __current_thread->specific[key].generation == keys[key].generation;
    return is_set ? __current_thread->specific[key].value : NULL;
}

/* A destructor may set values again, so there are several rounds. */
void __destroy_specific_values(void) {
    bool has_destroyed = true;
    for (int round = 0; has_destroyed && round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        has_destroyed = false;
        for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
            void *value = keys[key].destructor ? pthread_getspecific(key) : NULL;
            if (!value) continue;
            pthread_setspecific(key, NULL);
            keys[key].destructor(value);
            has_destroyed = true;
        }
    }
}
