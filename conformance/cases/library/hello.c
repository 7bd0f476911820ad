/* Start-up and exit cost little, and plain text needs no formatting. */
/* test: instructions <= 200 */
/* test: flags -O2 --backend registers */
#include <stdio.h>

int main(void) { printf("Hello, world\n"); }
