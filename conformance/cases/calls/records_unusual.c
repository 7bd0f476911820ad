// test: flags --convention unusual.toml
#include "records.c"
