/* Initialisers (C11 6.7.9). */
struct point { int x, y; };
struct list { int length, items[]; };
int variable, function(void);
int copied = variable; /* test: error */ // must be a constant
int called = function(); /* test: error */ // must be a constant
char narrow = (char)(int)&variable; /* test: error */ // must be a constant
int unbraced[2] = 1; /* test: error */ // list in braces
int from_string[] = "abc"; /* test: error */ // a string of `char`
char from_wide[] = L"abc"; /* test: error */ // a string of `int`
struct point from_number = 1; /* test: error */ // has the wrong type
int outside[2] = {[2] = 1}; /* test: error */ // index 2 is outside
int below[] = {[-1] = 1}; /* test: error */ // index -1 is outside
int unknown[] = {[variable] = 1}; /* test: error */ // must be a constant
int backwards[] = {[2 ... 1] = 1}; /* test: error */ // range is empty
int repeated[] = {[0 ... 9999999] = 1}; /* test: error */ // make more than
struct point indexed = {[0] = 1}; /* test: error */ // is not an array
struct point misnamed = {.z = 1}; /* test: error */ // has no member `z`
int dotted[2] = {.x = 1}; /* test: error */ // not a structure
double real = &variable; /* test: error */ // has the wrong type

void block(int n) {
    int local, varying[n] = {0}; /* test: error */ // cannot have an initialiser
    static int *address = &local; /* test: error */ // must be a constant
    struct list list = {1, {2}}; /* test: error */ // only in a static variable
    (void)(int[n]){0}; /* test: error */ // must have a constant size
}
