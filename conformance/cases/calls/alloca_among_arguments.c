// The operands that are waiting move down to make room, and with them the `$fp` that each call has pushed.
// test: flags --backend accumulator
// test: exit 42
#include <alloca.h>
#include <string.h>

int length_plus(const char *text, int more) { return strlen(text) + more; }

int main(void) { return 30 + length_plus("four", length_plus(strcpy(alloca(100), "abc"), 5)); }
