/* What we leave out is refused by name. */
double _Imaginary z; /* test: error */ // imaginary types
double decimal = 1.0DD; /* test: error */ // decimal float
__int128 huge; /* test: error */ // 128-bit
typedef int wide __attribute__((mode(TI))); /* test: error */ // mode `TI` is not supported

void f(int n) {
    struct { int a[n]; } s; /* test: error */ // size is not a constant
    __builtin_frame_address(1); /* test: error */ // the argument must be 0
    __builtin_apply_args(); /* test: error */ // is not supported
}
