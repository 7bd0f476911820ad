/* The heap (C11 7.22.3), with boundary tags (Knuth, The Art of Computer Programming, 2.5).

   A block is a tag word and then the caller's bytes, which are aligned to 8. A free block ends with a copy of
   its size, so that it can be merged with both neighbours at once, and waits in a bin with others of about
   that size. New blocks are cut from the "top", the untouched end of the heap.

   Most blocks are small and soon wanted again. Freed, they go on a "quick list" of their exact size and stay
   unmerged, until the heap would otherwise have to grow. */
#include <stdlib.h>
#include <string.h>

#include "../system/system.h"

/* The marks tell the heap check which functions allocate and free. The functions are weak, so a program's own versions
   replace them in the library too. */
#define ENTRY(name) __attribute__((weak, mipskit_mark("heap " #name)))

struct block {
    size_t tag;                    /* the size, tag included, and the flags below */
    struct block *next, *previous; /* in a bin or quick list; otherwise the caller's */
};

enum { USED = 1, AFTER_FREE = 2, QUICK = 4, FLAGS = 7 };
enum { TAG = sizeof(size_t), MIN_BLOCK = 16, MAX_QUICK = 512, MAX_REQUEST = 0x7ff00000 };
enum { BINS = 128, MAX_PROBES = 8, GROWTH = 32 * 1024 };

static struct block *quick_lists[MAX_QUICK / 8 + 1];
static struct block *bins[BINS];
static u32 bins_in_use[BINS / 32];
static size_t blocks_in_bins;

/* The block before the top is never free, and a word is kept after top_end for a last tag. */
static char *heap_start, *top, *top_end;

/* While the heap check is on, the emulator sets this limit. That many bytes of freed blocks then wait in a queue
   before they are used again, so that a use after free cannot land in a new block. */
volatile size_t __heap_quarantine_limit;
static struct block *oldest_held, **end_of_held;
static size_t bytes_held;

/* A block above this address is freed at once. It is heap_start, or with a quarantine an address above every block. */
static char *direct_start;

INLINE size_t size_of(const struct block *block) { return block->tag & ~FLAGS; }
INLINE struct block *block_at(void *base, int offset) { return (struct block *)((char *)base + offset); }
INLINE void *contents(struct block *block) { return (char *)block + TAG; }

INLINE size_t size_for(size_t request) {
    size_t size = (request + TAG + 7) & -8;
    return size < MIN_BLOCK ? MIN_BLOCK : size;
}

/* Returns the bin for a size. There are four bins for each power of two. */
INLINE unsigned bin_for(size_t size) {
    unsigned shift = 29 - __builtin_clz(size);
    return 4 * shift + (size >> shift) % 4;
}

static NOINLINE void put_in_bin(struct block *block, size_t size) {
    unsigned bin = bin_for(size);
    block->tag = size;
    block_at(block, size - TAG)->tag = size;
    block_at(block, size)->tag |= AFTER_FREE;
    block->previous = NULL;
    block->next = bins[bin];
    if (block->next) block->next->previous = block;
    bins[bin] = block;
    bins_in_use[bin / 32] |= 1u << bin % 32;
    blocks_in_bins++;
}

static NOINLINE void take_from_bin(struct block *block) {
    if (block->next) block->next->previous = block->previous;
    if (block->previous) {
        block->previous->next = block->next;
    } else {
        unsigned bin = bin_for(size_of(block));
        bins[bin] = block->next;
        if (!block->next) bins_in_use[bin / 32] &= ~(1u << bin % 32);
    }
    block_at(block, size_of(block))->tag &= ~AFTER_FREE;
    blocks_in_bins--;
}

/* Puts a block in a bin or gives it back to the top, after merging it with its free neighbours. */
static NOINLINE void release(struct block *block) {
    struct block *after = block_at(block, size_of(block));
    block->tag &= ~USED;
    if (block->tag & AFTER_FREE) {
        block = block_at(block, -block_at(block, -TAG)->tag);
        take_from_bin(block);
    }
    if ((char *)after == top) {
        top = (char *)block;
        return;
    }
    if (!(after->tag & USED)) {
        take_from_bin(after);
        after = block_at(after, size_of(after));
    }
    put_in_bin(block, (char *)after - (char *)block);
}

/* Cuts a used block in two, and returns the second part. */
INLINE struct block *split(struct block *block, size_t first_size) {
    struct block *second = block_at(block, first_size);
    second->tag = (size_of(block) - first_size) | USED;
    block->tag = first_size | (block->tag & FLAGS);
    return second;
}

INLINE void *trim(struct block *block, size_t size) {
    if (size_of(block) - size >= MIN_BLOCK) release(split(block, size));
    return contents(block);
}

/* Finds a free block of at least this size. Any block in a later bin is large enough, so the size's own bin gets only a
   short look. */
static struct block *find_in_bins(size_t size) {
    unsigned bin = bin_for(size);
    struct block *block = bins[bin];
    for (size_t probes = smaller(blocks_in_bins, MAX_PROBES); block && probes > 0; probes--, block = block->next)
        if (size_of(block) >= size) return block;
    for (bin++; bin < BINS; bin = (bin | 31) + 1) {
        u32 later = bins_in_use[bin / 32] >> bin % 32;
        if (later) return bins[bin + 31 - __builtin_clz(later & -later)];
    }
    return NULL;
}

/* Releases the blocks of one quick list, which must not be empty. */
static NOINLINE void release_list(struct block **list) {
    struct block *block = *list;
    for (*list = NULL; block;) {
        struct block *next = block->next;
        release(block);
        block = next;
    }
}

static bool release_quick_lists(void) {
    bool released = false;
    for (struct block **list = quick_lists + MIN_BLOCK / 8; list <= quick_lists + MAX_QUICK / 8; list++)
        if (unlikely(*list)) release_list(list), released = true;
    return released;
}

INLINE void put_in_quick_list(struct block *block, size_t size) {
    block->next = quick_lists[size / 8];
    quick_lists[size / 8] = block;
}

/* Frees the oldest blocks of the quarantine, until it holds at most `limit` bytes. They are marked QUICK already. */
static NOINLINE void release_held(size_t limit) {
    while (bytes_held > limit) {
        struct block *block = oldest_held;
        size_t size = size_of(block);
        oldest_held = block->next;
        bytes_held -= size;
        if (size > MAX_QUICK) release(block);
        else put_in_quick_list(block, size);
    }
    if (!bytes_held) end_of_held = &oldest_held;
}

/* Starts the top at a new address, the first time or after other code has moved the end of the heap. A used block of no
   size keeps merging out of that code's memory. */
static void start_new_top(char *start) {
    if (top) {
        size_t left = top_end - top;
        block_at(top, left)->tag = USED;
        if (left >= MIN_BLOCK) put_in_bin(block_at(top, 0), left);
        else block_at(top, 0)->tag = USED;
    } else {
        heap_start = start;
        end_of_held = &oldest_held;
        direct_start = __heap_quarantine_limit ? (char *)-1 : start;
    }
    top = (char *)(((u32)start + 7) & -8) + TAG;
}

/* Asks the system for enough to make the top this large. A top that has to start afresh may still be too small. */
static NOINLINE bool grow(size_t size) {
    size_t amount = (size - (top_end - top) + 2 * MIN_BLOCK + GROWTH - 1) & -GROWTH;
    char *start = __system_grow_heap(amount);
    if (!start) return false;
    if (!top || (size_t)(start - top_end) >= 8 + TAG) start_new_top(start);
    top_end = (char *)((u32)(start + amount) & -8) - TAG;
    return true;
}

INLINE bool top_holds(size_t size) { return (size_t)(top_end - top) >= size; }

INLINE void *cut_from_top(size_t size) {
    struct block *block = block_at(top, 0);
    top += size;
    block->tag = size | USED;
    return contents(block);
}

static NOINLINE void *out_of_memory(void) {
    errno = ENOMEM;
    return NULL;
}

/* Frees blocks that were being kept back, so that the heap may not have to grow. Returns whether there were any. */
static NOINLINE bool reclaim(size_t size) {
    /* A small heap with a quarantine just grows. Merging would empty the quick lists that the quarantine refills. */
    size_t wanted = top - heap_start + size;
    if (wanted / 2 <= __heap_quarantine_limit) return false;
    if (release_quick_lists()) return true;
    /* The quarantine is a 32nd of the free memory at most, and must not be what makes the program run out. */
    if (!bytes_held || wanted / 16 <= __heap_quarantine_limit) return false;
    release_held(0);
    return true;
}

static NOINLINE void *allocate(size_t size) {
    do {
        struct block *block = blocks_in_bins ? find_in_bins(size) : NULL;
        if (block) {
            take_from_bin(block);
            /* A free block has no free neighbour, so the part that is left over needs no merging. */
            size_t left_over = size_of(block) - size;
            block->tag = (left_over < MIN_BLOCK ? size + left_over : size) | USED;
            if (left_over >= MIN_BLOCK) put_in_bin(block_at(block, size), left_over);
            return contents(block);
        }
        if (top_holds(size)) return cut_from_top(size);
    } while ((top && reclaim(size)) || grow(size));
    return out_of_memory();
}

ENTRY(malloc) void *malloc(size_t request) {
    size_t size = size_for(request);
    if (request <= MAX_QUICK - TAG) {
        struct block *block = quick_lists[size / 8];
        if (block) {
            quick_lists[size / 8] = block->next;
            block->tag &= ~QUICK;
            return contents(block);
        }
    } else if (request > MAX_REQUEST) {
        return out_of_memory();
    }
    if (blocks_in_bins || !top_holds(size)) return allocate(size);
    return cut_from_top(size);
}

/* This cheap test keeps the commonest mistakes from wrecking the heap. The heap check is the thorough one. */
INLINE bool is_live(void *pointer, char *start) {
    return (char *)pointer < top && (char *)pointer > start && (u32)pointer % 8 == 0 &&
           (block_at(pointer, -TAG)->tag & (USED | QUICK)) == USED;
}

static NOINLINE void *refuse(void) {
    static const char message[] = "free or realloc was given a pointer that is not a live block, and ignored it\n";
    __system_write(2, message, sizeof message - 1);
    return NULL;
}

/* Adds a block to the quarantine. The small blocks that this pushes out are dealt with here, without a call. */
INLINE void hold(struct block *block, size_t limit) {
    size_t held = bytes_held + size_of(block);
    block->tag |= QUICK;
    *end_of_held = block;
    end_of_held = &block->next;
    struct block *oldest = oldest_held;
    while (held > limit) {
        struct block *next = oldest->next;
        size_t size = size_of(oldest);
        if (unlikely(size > MAX_QUICK)) break;
        held -= size;
        put_in_quick_list(oldest, size);
        oldest = next;
    }
    oldest_held = oldest;
    bytes_held = held;
    if (unlikely(held > limit)) release_held(limit);
}

ENTRY(free) void free(void *pointer) {
    struct block *block = block_at(pointer, -TAG);
    if (!is_live(pointer, direct_start)) {
        size_t limit = __heap_quarantine_limit;
        if (unlikely(!is_live(pointer, heap_start))) {
            if (pointer) refuse();
        } else if (unlikely(size_of(block) > limit)) {
            release(block);
        } else {
            hold(block, limit);
        }
        return;
    }
    size_t size = size_of(block);
    if (size > MAX_QUICK) {
        release(block);
        return;
    }
    block->tag |= QUICK;
    put_in_quick_list(block, size);
}

ENTRY(calloc) void *calloc(size_t count, size_t size) {
    if (high_half((u64)count * size)) return out_of_memory();
    void *pointer = malloc(count * size);
    return pointer ? memset(pointer, 0, count * size) : NULL;
}

/* Tries to make a block at least this large, out of what follows it. */
static bool extend(struct block *block, size_t size) {
    struct block *after = block_at(block, size_of(block));
    size_t missing = size - size_of(block);
    if ((char *)after == top) {
        if ((!top_holds(missing) && !grow(missing)) || (char *)after != top) return false;
        top += missing;
        block->tag += missing;
        return true;
    }
    if (after->tag & USED || size_of(after) < missing) return false;
    take_from_bin(after);
    block->tag += size_of(after);
    return true;
}

ENTRY(realloc) void *realloc(void *pointer, size_t request) {
    if (!pointer) return malloc(request);
    if (request == 0) {
        free(pointer);
        return NULL;
    }
    if (!is_live(pointer, heap_start)) return refuse();
    if (request > MAX_REQUEST) return out_of_memory();
    struct block *block = block_at(pointer, -TAG);
    size_t size = size_for(request);
    if (size <= size_of(block) || extend(block, size)) return trim(block, size);
    void *moved = malloc(request);
    if (moved) {
        memcpy(moved, pointer, size_of(block) - TAG);
        free(pointer);
    }
    return moved;
}

ENTRY(aligned_alloc) void *aligned_alloc(size_t alignment, size_t request) {
    if (alignment == 0 || alignment & (alignment - 1)) {
        errno = EINVAL;
        return NULL;
    }
    if ((u64)request + alignment > MAX_REQUEST) return out_of_memory();
    /* Blocks of one alignment tend to come together, and then the first try fits. */
    size_t size = size_for(request);
    void *pointer = allocate(size);
    if (((u32)pointer & (alignment - 1)) == 0) return pointer;
    release(block_at(pointer, -TAG));
    if (!(pointer = allocate(size + alignment + MIN_BLOCK))) return NULL;
    struct block *front = block_at(pointer, -TAG);
    struct block *block = split(front, MIN_BLOCK + (-((u32)pointer + MIN_BLOCK) & (alignment - 1)));
    release(front);
    return trim(block, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    void *pointer = aligned_alloc(alignment, size);
    if (!pointer) return errno;
    *result = pointer;
    return 0;
}

void *memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }

void *reallocarray(void *pointer, size_t count, size_t size) {
    return high_half((u64)count * size) ? out_of_memory() : realloc(pointer, count * size);
}

/* To the heap check this is a realloc that leaves the block in place. */
__attribute__((noipa, mipskit_mark("heap realloc"))) void *__claim_block(void *pointer, size_t size) { return pointer; }

/* The program may then use the whole block, so the heap check is told of its full size. */
UNCHECKED size_t malloc_usable_size(void *pointer) {
    if (!is_live(pointer, heap_start)) return 0;
    size_t size = size_of(block_at(pointer, -TAG)) - TAG;
    __claim_block(pointer, size);
    return size;
}
