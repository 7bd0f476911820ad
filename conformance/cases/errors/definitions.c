/* Function definitions (C11 6.9.1). */
struct opaque;
struct opaque result(void) {} /* test: error */ // incomplete type
void parameter(struct opaque p) {} /* test: error */ // incomplete type
typedef int not_a_type(void) { return 0; } /* test: error */ // cannot be `typedef`

void unlisted(a) // warning: old-style
    int b; /* test: error */ // not in the function's list
{}

void initialised(a) // warning: old-style
    int a = 1; /* test: error */ // cannot have an initialiser
{}

void disagrees(int, int);
void disagrees() {} /* test: error */ // do not agree

void outer(void) {
    extern void inner(void) {} /* test: error */ // cannot be `extern`
}
