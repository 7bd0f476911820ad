#include "no_such_file.h" /* test: error */ // cannot find the header
