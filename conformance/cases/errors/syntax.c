/* After each syntax error the parser finds its feet, so one run shows them all. */
int missing_semicolon = 1 /* test: error */ // expected `;` after this
int operand = 1 + ; /* test: error */ // expected an expression
int 3name; /* test: error */ // expected a name
static extern int classes; /* test: error */ // only one storage class
long long long longest; /* test: error */ // cannot be combined
signed unsigned signs; /* test: error */ // cannot be combined
unsigned float real; /* test: error */ // cannot be combined
struct s { static int member; }; /* test: error */ // storage class
int list(int a, ); /* test: error */ // expected a parameter's type
+ 1; /* test: error */ // expected a declaration

int main(void) {
    int x = (1 + 2; /* test: error */ // expected `)`
    x++;
    else x = 1; /* test: error */ // has no `if`
    if (x) int y; /* test: error */ // a declaration is not a statement
    do x++; until (x); /* test: error */ // expected `while`
    x = x ? 1; /* test: error */ // expected `:`
    return x;
}
