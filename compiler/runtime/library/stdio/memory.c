/* Streams that read and write memory, from POSIX. */
#include <stdlib.h>
#include <string.h>

#include "file.h"

struct memory {
    char *bytes;
    size_t position, length, capacity;
    bool is_read, appends, owns_bytes;
    /* The buffer of open_memstream grows. These point to the program's variables for its address and its length. */
    char **bytes_out;
    size_t *length_out;
};

static int read_memory(int handle, void *to, size_t size) {
    struct memory *memory = (struct memory *)handle;
    size = memory->position < memory->length ? smaller(size, memory->length - memory->position) : 0;
    memcpy(to, memory->bytes + memory->position, size);
    memory->position += size;
    return size;
}

/* Grows the buffer so that it holds `length` bytes and a zero after them. */
static bool make_room(struct memory *memory, size_t length) {
    if (length < memory->capacity) return true;
    size_t capacity = length + length / 2 + 64;
    char *bytes = capacity > length ? realloc(memory->bytes, capacity) : NULL;
    if (!bytes) return false;
    memset(bytes + memory->capacity, 0, capacity - memory->capacity);
    *memory->bytes_out = memory->bytes = bytes;
    memory->capacity = capacity;
    return true;
}

static int write_memory(int handle, const void *from, size_t size) {
    struct memory *memory = (struct memory *)handle;
    if (memory->appends) memory->position = memory->length;
    if (memory->bytes_out && !make_room(memory, memory->position + size)) return -ENOMEM;
    if ((size = smaller(size, memory->capacity - memory->position)) == 0) return -ENOSPC;
    memcpy(memory->bytes + memory->position, from, size);
    memory->position += size;
    if (memory->position > memory->length) {
        memory->length = memory->position;
        /* A full buffer that is only written gives up its last byte to the zero. */
        if (memory->length < memory->capacity) memory->bytes[memory->length] = 0;
        else if (!memory->is_read && !memory->appends) memory->bytes[memory->length - 1] = 0;
    }
    if (memory->length_out) *memory->length_out = memory->position;
    return size;
}

static long seek_memory(int handle, long offset, int origin) {
    struct memory *memory = (struct memory *)handle;
    long position = offset + (origin == SEEK_CUR ? memory->position : origin == SEEK_END ? memory->length : 0);
    if (position < 0 || (unsigned)origin > SEEK_END) return -EINVAL;
    if (memory->bytes_out ? !make_room(memory, position) : (size_t)position > memory->capacity) return -EINVAL;
    if (memory->length_out) *memory->length_out = position;
    return memory->position = position;
}

static int close_memory(int handle) {
    struct memory *memory = (struct memory *)handle;
    if (memory->bytes_out) memory->bytes[memory->position] = 0;
    if (memory->owns_bytes) free(memory->bytes);
    free(memory);
    return 0;
}

static FILE *open_memory(struct memory settings, const char *mode) {
    static const struct device device = {read_memory, write_memory, seek_memory, close_memory};
    struct memory *memory = malloc(sizeof *memory);
    if (!memory) return NULL;
    *memory = settings;
    memory->is_read = *mode == 'r' || strchr(mode, '+');
    FILE *file = __open_in_memory(&device, memory, mode);
    if (!file) free(memory);
    return file;
}

FILE *fmemopen(void *buffer, size_t size, const char *mode) {
    char *bytes = buffer ? buffer : calloc(size, 1);
    if (!bytes) return NULL;
    if (*mode == 'w' && size > 0 && strchr(mode, '+')) *bytes = 0;
    size_t length = *mode == 'r' ? size : *mode == 'a' ? strnlen(bytes, size) : 0;
    struct memory memory = {.bytes = bytes, .length = length, .capacity = size, .owns_bytes = !buffer};
    if (*mode == 'a') memory.appends = true, memory.position = length;
    FILE *file = open_memory(memory, mode);
    if (!file && !buffer) free(bytes);
    return file;
}

FILE *open_memstream(char **bytes, size_t *length) {
    struct memory memory = {.bytes_out = bytes, .length_out = length};
    if (!make_room(&memory, 0)) return NULL;
    *length = 0;
    FILE *file = open_memory(memory, "w");
    if (!file) free(memory.bytes);
    return file;
}
