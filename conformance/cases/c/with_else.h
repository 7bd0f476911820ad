#ifndef WITH_ELSE
#define WITH_ELSE
+ 1
#else
+ 10
#endif
