/* Specifiers and declarators (C11 6.7). */
struct opaque;
void nothing = 0; /* test: error */ // incomplete type `void`
struct opaque tentative; /* test: error */ // incomplete type `struct opaque`
struct opaque elements[2]; /* test: error */ // an array cannot hold
int rows[2][]; /* test: error */ // an array cannot hold
int functions[2](void); /* test: error */ // an array cannot hold
int negative[-1]; /* test: error */ // cannot be negative
int fractional[1.5]; /* test: error */ // must be an integer
int n, varying[n]; /* test: error */ // must be a constant
char too_large[0x40000000][4]; /* test: error */ // larger than
char too_large_here[0x50000000]; /* test: error */ // larger than 1 GiB
int star[*]; /* test: error */ // only in a prototype
int qualified[const 2]; /* test: error */ // first `[]` of a parameter
int returns_array(void)[2]; /* test: error */ // cannot return
int returns_function(void)(void); /* test: error */ // cannot return
int named_void(void v); /* test: error */ // must stand alone
int void_and_more(void, int); /* test: error */ // must stand alone
int stored(static int a); /* test: error */ // only a type and `register`
restrict int restricted; /* test: error */ // can be `restrict`
inline int inlined; /* test: error */ // only a function can be
_Noreturn int gone; /* test: error */ // only a function can be
typedef int given = 1; /* test: error */ // only a variable can have an initialiser
int prototype(void) = 0; /* test: error */ // only a variable can have an initialiser
_Alignas(3) int odd; /* test: error */ // power of 2
_Alignas(1) int weaker; /* test: error */ // cannot give `int`
_Alignas(8) int aligned_function(void); /* test: error */ // cannot give
typedef _Alignas(8) int aligned_type; /* test: error */ // cannot go with `typedef`
int attributed __attribute__((aligned(1, 2))); /* test: error */ // wrong arguments
_Static_assert(sizeof(int) == 2, "small"); /* test: error */ // static assertion failed: small
_Static_assert(n, "variable"); /* test: error */ // must be a constant
__auto_type uninferred; /* test: error */ // needs one plain name

void block(int n) {
    int unsized[]; /* test: error */ // incomplete type
    static int fixed[n]; /* test: error */ // must have a constant size
    extern int (*linked)[n]; /* test: error */ // variable size
    int cleaned __attribute__((cleanup(n))); /* test: error */ // a cleanup must be a function
}
