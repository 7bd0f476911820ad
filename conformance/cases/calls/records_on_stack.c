// test: flags --convention on_stack.toml
#include "records.c"
