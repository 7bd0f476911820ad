#include stdio.h /* test: error */ // expected a header's name
