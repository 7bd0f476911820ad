/* An error that runs on into a header is not reported there again. */
int broken = 1 2 /* test: error */ // expected `;`
#include <stdio.h>

size_t length;
