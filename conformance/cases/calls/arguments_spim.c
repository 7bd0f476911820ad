// test: flags --target spim
#include "arguments.c"
