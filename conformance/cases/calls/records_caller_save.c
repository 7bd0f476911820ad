// test: flags --convention caller-save
#include "records.c"
