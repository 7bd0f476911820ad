/* Two files make one program. */
// test: with linkage_other.c
#include <assert.h>
#include <stdio.h>

extern int shared[];
static int private = 1;
int other_private(void), counter(void);

inline int inlined(void) { return 3; }
int (*address_of_inlined(void))(void);

__attribute__((weak)) int replaced(void) { return 0; }
__attribute__((weak)) int kept = 5;

/* The library's header offers this name too, but the standard leaves it to programs. */
static int getline(char *line) { return *line; }

int main(void) {
    int private_too = private, private = 7;
    {
        extern int shared_count;
        assert(shared[1] == 20 && shared_count == 2);
    }
    assert(private_too == 1 && private == 7 && other_private() == 2 && counter() + counter() == 3);
    assert(inlined() == 3 && address_of_inlined() == inlined && replaced() == 1 && kept == 5 && getline("a") == 'a');
    return 0;
}
