#include <complex.h> /* test: error */ // no functions of complex numbers
