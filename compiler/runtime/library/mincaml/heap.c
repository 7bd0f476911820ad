/* MinCaml's heap: a pointer is bumped through runs of free memory, and a mark-and-sweep collector makes new runs.

   Nothing moves, so any word of the stack or a register that points into an object may be taken for a pointer
   (Boehm and Weiser, 1988), and no back end need describe its frames. Within the heap, headers say which words
   are pointers.

   The collector never touches a dead object. It has three bitmaps, with a bit for each granule:
     taken   what survived the last collection or has been handed out since; the rest is free
     starts  where a survivor or a run begins; from there, headers lead to the object around any address
     live    what this collection has reached, which becomes the next `taken` */
#include <setjmp.h>
#include <string.h>

#include "bitmap.h"
#include "mincaml.h"

enum {
    MAX_RUN = 4096, /* bounds the walk from a start */
    LARGE = 256,        /* a larger object gets a run to itself, so that the search for one wastes no small runs */
    MIN_GROWTH = 64 * 1024,
    MAX_GAPS = 128,    /* the heap grows by an eighth at least, so it can grow no more often */
    PER_MAP_WORD = 32 * GRANULE,
};

/* The ends of the rest of the current run, each plus HEADER. The program defines it, and may bump `next` itself. */
extern struct { char *next, *limit; } __mincaml_run;
#define run __mincaml_run

/* The bitmaps follow the last granule, and their place becomes heap when it grows. */
static char *base, *maps_end;
static size_t granules;
static u32 *taken, *starts, *live;

/* A gap is memory between parts of the heap, which other code took from the system. It counts as live. */
static struct gap { size_t from, to; } gaps[MAX_GAPS];
static size_t gap_count;

/* These count granules: the heap's size less its gaps, how many were handed out since the last collection, and where
   the searches for free runs resume. */
static size_t capacity, handed_out, small_cursor, large_cursor;

/* The addresses of the program's static pointers, up to a null one. Without them nothing is collected. */
static u32 *const *static_roots;

/* A hash set of the places in C's and assembly's arrays where the program has stored pointers. */
static u32 **added_roots;
static size_t added_count, added_capacity;

/* Marked objects whose pointers are yet to be followed. */
static word *first_grey[128];
static word **grey_base = first_grey, **grey_top = first_grey, **grey_end = first_grey + 128;
static size_t live_granules;

INLINE word *object_at(size_t granule) { return (word *)(base + granule * GRANULE); }
INLINE size_t granule_of(u32 address) { return (address - (u32)base) / GRANULE; }
INLINE size_t size_of(u32 header) { return header & (header & RECORD ? 0x10000 - GRANULE : -GRANULE); }

static _Noreturn void out_of_memory(void) { __mincaml_fail("out of memory\n"); }

/* Allocates a table that is never freed. Tables double when they grow, so the old ones together are smaller than the
   current one. */
static void *new_table(size_t size) {
    char *table = __system_grow_heap(size + 4);
    if (!table) out_of_memory();
    return memset(table + -(u32)table % 4, 0, size);
}

static NOINLINE void enlarge_grey(void) {
    size_t count = grey_end - grey_base;
    grey_base = memcpy(new_table(2 * count * sizeof *grey_base), grey_base, count * sizeof *grey_base);
    grey_top = grey_base + count;
    grey_end = grey_top + count;
}

INLINE void mark(size_t granule) {
    word *object = object_at(granule);
    u32 header = *object;
    size_t size = size_of(header) / GRANULE;
    live_granules += size;
    set_bit(starts, granule);
    if (granule % 32 + size < 32) live[granule / 32] |= ((1u << size) - 1) << granule % 32;
    else set_bits(live, granule, granule + size);
    if (header % GRANULE == PLAIN) return;
    if (unlikely(grey_top == grey_end)) enlarge_grey();
    *grey_top++ = object;
}

/* The word before a record or an array's elements lies in the object's first granule. */
static void follow_pointers(void) {
    while (grey_top != grey_base) {
        word *object = *--grey_top;
        u32 header = *object;
        const word *next = object + (header & RECORD ? 1 : 2);
        const word *end = header & RECORD ? next + (header >> 16) : object + size_of(header) / 4;
        do {
            size_t granule = granule_of(*next - HEADER);
            if (granule < granules && !has_bit(live, granule)) mark(granule);
        } while (++next != end);
    }
}

/* Marks the object that holds a granule. It records the starts that it passes, so that no other root walks there
   again. */
static NOINLINE void mark_around(size_t inside) {
    size_t granule = previous_bit(starts, inside);
    for (size_t next; (next = granule + size_of(*object_at(granule)) / GRANULE) <= inside; granule = next)
        set_bit(starts, next);
    if (*object_at(granule) % GRANULE != UNUSED) mark(granule);
}

static UNCHECKED void mark_roots(const word *next, const word *end) {
    for (; next < end; next++) {
        size_t granule = granule_of(*next);
        if (granule < granules && !has_bit(live, granule) && has_bit(taken, granule)) mark_around(granule);
    }
}

/* Collects the garbage, and returns how many bytes the next collection would have to look at. */
static NOINLINE size_t collect(void) {
    jmp_buf registers;
    memset(registers, 0, sizeof registers);
    setjmp(registers);
    memset(live, 0, granules / 8);
    for (size_t i = 0; i < gap_count; i++) set_bits(live, gaps[i].from, gaps[i].to);
    live_granules = 0;
    mark_roots((word *)registers, __stack_top);
    for (u32 *const *root = static_roots; *root; root++) mark_roots(*root, *root + 1);
    for (size_t i = 0; i < added_capacity; i++)
        if (added_roots[i]) mark_roots(added_roots[i], added_roots[i] + 1);
    follow_pointers();

    u32 *survivors = live;
    live = taken;
    taken = survivors;
    for (u32 *next = starts, *end = next + granules / 32; next != end; next++) *next &= *survivors++;
    handed_out = small_cursor = large_cursor = 0;
    return live_granules * GRANULE + ((char *)__stack_top - (char *)registers);
}

static u32 *move_map(u32 *to, const u32 *from, size_t words) {
    if (granules) memcpy(to, from, granules / 8);
    memset(to + granules / 32, 0, 4 * words - granules / 8);
    return to;
}

/* Adds at least this many bytes in one piece. */
static bool grow(size_t bytes) {
    char *start = __system_grow_heap(0);
    if (!granules) base = maps_end = start + -(u32)start % GRANULE;
    size_t words = (start + GRANULE - base + bytes) / PER_MAP_WORD + 1;
    u32 *maps = object_at(32 * words);
    size_t amount = (char *)(maps + 3 * words) - start;
    if ((int)(bytes | amount) < 0 || !__system_grow_heap(amount)) return false;

    taken = move_map(maps, taken, words);
    starts = move_map(maps + words, starts, words);
    live = maps + 2 * words;
    capacity += 32 * words - granules;
    granules = 32 * words;
    if (start > maps_end) {
        struct gap gap = {granule_of((u32)maps_end), granule_of((u32)start + GRANULE - 1)};
        gaps[gap_count++] = gap;
        set_bits(taken, gap.from, gap.to);
        capacity -= gap.to - gap.from;
    }
    maps_end = start + amount;
    return true;
}

/* Takes the first free run of at least `least` granules, up to `most` of them, and leaves the cursor at its end. */
static word *take_run(size_t *cursor, size_t least, size_t most) {
    for (size_t from, to = *cursor; (from = next_bit(taken, false, to, granules)) < granules;) {
        to = next_bit(taken, true, from, smaller(from + most, granules));
        if (to - from < least) continue;
        set_bits(taken, from, to);
        set_bit(starts, from);
        handed_out += to - from;
        *cursor = to;
        return object_at(from);
    }
    return NULL;
}

/* Ends the current run, so that its headers lead to its end. */
static void close_run(void) {
    if (run.next != run.limit) *(word *)(run.next - HEADER) = (run.limit - run.next) | UNUSED;
    run.next = run.limit = NULL;
}

static void *try_to_allocate(size_t size) {
    if (size > LARGE) return take_run(&large_cursor, size / GRANULE, size / GRANULE);
    close_run();
    char *first = (char *)take_run(&small_cursor, size / GRANULE, MAX_RUN / GRANULE);
    if (first) run.next = first + size + HEADER, run.limit = (char *)object_at(small_cursor) + HEADER;
    return first;
}

INLINE size_t larger(size_t a, size_t b) { return a > b ? a : b; }

/* A collection takes time in proportion to what is live. So the heap is kept at two and a half times that, and
   grows rather than collects if its free runs were too short to be of much use. */
static NOINLINE void *allocate_slowly(size_t size) {
    void *object = try_to_allocate(size);
    size_t least = larger(MIN_GROWTH, capacity * GRANULE / 8);
    if (!object && handed_out <= capacity / 4 && grow(larger(size, 2 * least))) object = try_to_allocate(size);
    if (!object && static_roots && granules) {
        close_run();
        size_t wanted = collect() / 2 * 5;
        if (wanted > capacity * GRANULE) grow(larger(wanted - capacity * GRANULE, least));
        object = try_to_allocate(size);
    }
    if (!object && grow(larger(size, least))) object = try_to_allocate(size);
    if (!object) out_of_memory();
    return (char *)object + HEADER;
}

void *__mincaml_allocate(size_t size) {
    char *object = run.next;
    if (size > (size_t)(run.limit - object)) return allocate_slowly(size);
    run.next = object + size;
    return object;
}

void __mincaml_start_collector(u32 *const *roots) { static_roots = roots; }

static void insert_root(u32 *place) {
    size_t slot = (u32)place * 0x9e3779b1 >> (__builtin_clz(added_capacity) + 1);
    while (added_roots[slot] && added_roots[slot] != place) slot = (slot + 1) & (added_capacity - 1);
    added_count += !added_roots[slot];
    added_roots[slot] = place;
}

static bool is_in_heap(size_t granule) {
    for (size_t i = 0; i < gap_count; i++)
        if (granule >= gaps[i].from && granule < gaps[i].to) return false;
    return granule < granules;
}

/* Records a place where the program has stored a pointer. The compiler cannot always tell whether the array is
   MinCaml's own, so a place in the heap is ignored. */
void __mincaml_add_root(u32 *place) {
    if (is_in_heap(granule_of((u32)place))) return;
    if (2 * added_count >= added_capacity) {
        u32 **old = added_roots;
        size_t old_capacity = added_capacity;
        added_capacity = larger(2 * old_capacity, 64);
        added_roots = new_table(added_capacity * sizeof *added_roots);
        added_count = 0;
        for (size_t i = 0; i < old_capacity; i++)
            if (old[i]) insert_root(old[i]);
    }
    insert_root(place);
}
