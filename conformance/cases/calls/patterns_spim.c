// test: flags --target spim
#include "patterns.c"
