/* Errors in directives. Each is reported, and reading goes on. */
#frobnicate /* test: error */ // unknown directive
#define /* test: error */ // expected the name of a macro
#define 3 4 /* test: error */ // expected the name of a macro
#define defined 1 /* test: error */ // cannot name a macro
#define TWICE(a, a) a /* test: error */ // two parameters are called `a`
#define NUMBER(1) /* test: error */ // expected the name of a macro parameter
#define OPEN(a b) /* test: error */ // expected `)`
#define LATE(..., a) /* test: error */ // expected `)`
#define HASH(a) #b /* test: error */ // must be followed by a parameter
#define FIRST ## a /* test: error */ // needs a token on each side
#define LAST a ## /* test: error */ // needs a token on each side
#define OPTION(...) __VA_OPT__ /* test: error */ // needs parentheses
#undef 3 /* test: error */ // expected the name of a macro
#else /* test: error */ // has no `#if`
#endif /* test: error */ // has no `#if`
#if 1 / 0 /* test: error */ // division by zero
#endif
#if 1.5 /* test: error */ // only integers
#endif
#if 1 + /* test: error */ // expected an expression
#endif
#if 1 2 /* test: error */ // expected an operator
#endif
#if defined /* test: error */ // is incomplete
#endif
#if defined(a b) /* test: error */ // takes one name
#endif
#if 0
#else
#elif 1 /* test: error */ // comes after `#else`
#endif
#line x /* test: error */ // takes a line number
#pragma pack(3) /* test: error */ // takes 1, 2, 4, 8 or 16
#pragma weak f /* test: error */ // is not supported
#pragma GCC optimize("no-strict-aliasing") /* test: error */ // is not supported
#error stop here /* test: error */ // stop here

#define PAIR(a, b) a + b
#define JOIN(a, b) a ## b
int few = PAIR(1); /* test: error */ // takes 2 arguments, but is given 1
int many = PAIR(1, 2, 3); /* test: error */ // takes 2 arguments, but is given 3
int pasted = 1 JOIN(+, -) 1; /* test: error */ // does not make one token
