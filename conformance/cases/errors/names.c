/* Scopes, linkage and redeclaration (C11 6.2, 6.7 and 6.9). */
int conflict;
double conflict; /* test: error */ // was `int` before
int defined = 1;
int defined = 2; /* test: error */ // defined twice
int function(void) { return 0; }
int function(void) { return 1; } /* test: error */ // defined twice
int exported;
static int exported; /* test: error */ // is `static` here
static int hidden;
int hidden; /* test: error */ // is not `static` here
typedef int type;
typedef long type; /* test: error */ // already declared
int type; /* test: error */ // already declared
enum { RED, RED }; /* test: error */ // already declared
int promoted();
int promoted(char); /* test: error */ // is declared as
int twice(int a, int a); /* test: error */ // already declared
auto int automatic; /* test: error */ // only inside a function
register int in_register; /* test: error */ // only inside a function
FILE *stream; /* test: error */ // unknown type `FILE`
struct point { int x; };
point origin; /* test: error */ // unknown type `point`
int alias __attribute__((alias("nothing"))); /* test: error */ // needs one of `nothing`
int spelt __asm__("two words"); /* test: error */ // not a name that assembly can use

void block(int parameter) {
    int parameter; /* test: error */ // already declared
    int local, local; /* test: error */ // already declared
    extern int initialised = 1; /* test: error */ // cannot have an initialiser
    extern float conflict; /* test: error */ // was `int` before
    static void inner(void); /* test: error */ // cannot be `static`
    undeclared = 1; /* test: error */ // is not declared
    undeclared = 2;
    local = (uint8_t)local; /* test: error */ // unknown type `uint8_t`
    local = *(size_t *)0; /* test: error */ // unknown type `size_t`
    early(); // warning: is called before it is declared
}

double early(void) { return 0; } /* test: error */ // was `int ()` before
