#include <string.h>

char *volatile name;

int main(void) {
    return strlen(name); // test: fault unmapped
}
