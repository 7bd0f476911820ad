// test: flags --frames static
#include "records.c"
