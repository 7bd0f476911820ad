// test: flags --target spim
#include "records.c"
