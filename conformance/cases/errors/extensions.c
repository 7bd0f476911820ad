/* Mistakes with inline assembly, atomics, thread-local variables, complex numbers and vectors. */
_Thread_local int function(void); /* test: error */ // only a variable
typedef int row[2];
_Atomic row atomic_row; /* test: error */ // cannot be `_Atomic`
typedef int three __attribute__((vector_size(12))); /* test: error */ // power of 2
typedef int four __attribute__((vector_size(16)));

void f(int n, const int *fixed, double real, _Complex double z, four v) {
    _Thread_local int automatic; /* test: error */ // must be `static` or `extern`
    register int lost asm("$40"); /* test: error */ // not the name of a register
    asm("move %0, %1" : "=r"(n)); /* test: error */ // has no operand `1`
    asm("lui $2, %hi(f)" : : ); /* test: error */ // write `%%`
    asm("li $2, %0" : : "i"(n)); /* test: error */ // does not suit the constraint
    asm("li $2, %0" : : "I"(70000)); /* test: error */ // does not suit the constraint
    asm("mflo %0" : "=x"(n)); /* test: error */ // is not supported
    asm("li %0, 1" : "r"(n)); /* test: error */ // must start with `=` or `+`
    asm("li %0, 1" : "=r"(n + 1)); /* test: error */ // must be an object
    asm("nop" : : "1"(n)); /* test: error */ // not an output in a register
    asm("nop" : : : "eax"); /* test: error */ // not the name of a register
    __atomic_store_n(fixed, 1, 0); /* test: error */ // not `const`
    __atomic_fetch_add(&real, 1, 0); /* test: error */ // a pointer to an integer
    __sync_fetch_and_add(n, 1); /* test: error */ // is needed here
    n = z < z; /* test: error */ // cannot take
    v = v + 1.5; /* test: error */ // cannot take
}

asm("nop" : : "r"(1)); /* test: error */ // has no operands
