/* `_Alignas`, and the attributes and pragma that change a layout. */
#include <assert.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

struct pair { int a, b; };
struct __attribute__((packed)) packed { char tag; int word; double real; short halves[2]; struct pair pair; };
struct spaced { char tag; alignas(16) char far; int near __attribute__((packed)); };
typedef int loose __attribute__((aligned(1)));
enum __attribute__((packed)) small { SMALL = 200 };

#pragma pack(push, 2)
struct by_two { char tag; double real; };
#pragma pack(pop)
struct natural { char tag; double real; };

static_assert(sizeof(struct packed) == 25 && alignof(struct packed) == 1 && sizeof(enum small) == 1, "");
static_assert(offsetof(struct spaced, near) == 17 && sizeof(struct spaced) == 32, "");
static_assert(sizeof(struct by_two) == 10 && sizeof(struct natural) == 16, "");

static char before, page[3] __attribute__((aligned(256)));

static uintptr_t address(const volatile void *p) {
    volatile uintptr_t hidden = (uintptr_t)p;
    return hidden;
}

static int sum(struct pair pair) { return pair.a + pair.b; }

int main(int count, char **arguments) {
    alignas(64) int local = 5;
    struct spaced spaced = {.near = 6}, varying[count];
    assert(address(page) % 256 == 0 && address(&local) % 64 == 0 && address(&spaced) % 16 == 0);
    assert(address(varying) % 16 == 0 && local + spaced.near == 11 && __alignof__(local) == 64);

    struct packed all[2] = {[1] = {1, 2, 3.5, {4, 5}, {6, 7}}}, *volatile p = &all[1];
    p->word += p->halves[count];
    p->real *= 2;
    all[0].pair = p->pair;
    assert(p->word == 7 && p->real == 7 && sum(p->pair) == 13 && all[0].pair.b == 7);

    char bytes[8] = {0, 1, 2, 3, 4};
    assert(*(loose *)address(bytes + 1) == 0x04030201);
    return 0;
}
