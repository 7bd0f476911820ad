// test: flags --target spim
#include "switches.c"
