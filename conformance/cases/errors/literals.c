/* Constants and strings (C11 6.4.4 and 6.4.5). */
int octal = 089; /* test: error */ // it is octal
int suffix = 12abc; /* test: error */ // invalid suffix
int mixed = 1lL; /* test: error */ // invalid suffix
int no_digits = 0x; /* test: error */ // not a valid number
long long large = 18446744073709551616; /* test: error */ // too large
double exponent = 1e; /* test: error */ // not a valid floating constant
double hexadecimal = 0x1.8; /* test: error */ // not a valid floating constant
int empty = ''; /* test: error */ // cannot be empty
char *hex = "\xg"; /* test: error */ // needs hexadecimal digits
char *universal = "\u12"; /* test: error */ // universal character
char *surrogate = "\ud800"; /* test: error */ // universal character
void *prefixes = L"a" u"b"; /* test: error */ // different prefixes
int stray = 1 @ 2; /* test: error */ // stray `@`
int curly = “a”; /* test: error */ // stray
/* test: error */ char *unclosed = "abc; // no closing quote
