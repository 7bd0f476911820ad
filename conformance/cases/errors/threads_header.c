#include <threads.h> /* test: error */ // threads are not supported
