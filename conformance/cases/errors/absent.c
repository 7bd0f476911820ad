/* What we leave out is refused by name. */
double _Complex z; /* test: error */ // complex numbers
double imaginary = 1.0i; /* test: error */ // complex numbers
double decimal = 1.0DD; /* test: error */ // decimal float
_Atomic int counter; /* test: error */ // atomics
int *_Atomic pointer; /* test: error */ // atomics
_Thread_local int mine; /* test: error */ // threads
__int128 huge; /* test: error */ // 128-bit
typedef int four __attribute__((vector_size(16))); /* test: error */ // `vector_size` is not supported
typedef int wide __attribute__((mode(TI))); /* test: error */ // mode `TI` is not supported

void f(int n) {
    struct { int a[n]; } s; /* test: error */ // size is not a constant
    __asm__("nop"); /* test: error */ // inline assembly
    __builtin_return_address(0); /* test: error */ // is not supported
    __builtin_frame_address(1); /* test: error */ // the argument must be 0
    __sync_synchronize(); /* test: error */ // is not supported
}
