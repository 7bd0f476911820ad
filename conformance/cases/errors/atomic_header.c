#include <stdatomic.h> /* test: error */ // atomics are not supported
