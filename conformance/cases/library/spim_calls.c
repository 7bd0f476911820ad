/* <spim.h>, in order with stdio, as code for SPIM. */
/* test: flags --target spim */
/* test: exit 3 */
#include <spim.h>
#include <stdio.h>

int main(void) {
    int *cell = spim_sbrk(sizeof *cell);
    char line[16];
    *cell = read_int();
    print_int(2 * *cell);
    printf(" and %d", *cell);
    print_char('\n');
    print_double(read_double() / 4);
    read_string(line, sizeof line);
    print_string(line);
    spim_exit2(3);
}
