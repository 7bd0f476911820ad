// test: flags --convention caller-save
#include "arguments.c"
