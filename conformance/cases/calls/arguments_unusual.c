// test: flags --convention unusual.toml
#include "arguments.c"
