#include <complex.h> /* test: error */ // complex numbers are not supported
