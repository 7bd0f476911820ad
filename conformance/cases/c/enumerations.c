/* Enumerations, and the integer type that each gets. */
#include <assert.h>

typedef enum late late;
enum late { BELOW = -1 };
enum colour { RED, GREEN = 5, BLUE, COUNT = BLUE * 2, };
enum large { LARGE = 0x80000000 };
enum huge { HUGE = 1LL << 40 };

static_assert(BLUE == 6 && COUNT == 12 && _Generic(RED, int: 1) && _Generic((enum colour)0, unsigned: 1), "");
static_assert(LARGE > 0 && sizeof(enum large) == 4 && sizeof(enum huge) == 8 && HUGE >> 40 == 1, "");

int main(void) {
    late value = BELOW;
    struct { enum colour colour : 3; } field = {BLUE};
    assert(value < 0 && field.colour == BLUE);
    {
        enum { RED = RED + 10 };
        assert(RED == 10);
    }
    if (sizeof(enum { RED = 20 })) assert(RED == 20);
    return RED;
}
