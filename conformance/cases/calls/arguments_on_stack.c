// test: flags --convention on_stack.toml
#include "arguments.c"
