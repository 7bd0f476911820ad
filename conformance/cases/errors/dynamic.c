/* Dynamic variables. */
_Dynamic int depth;
int ordinary;
_Dynamic int ordinary; /* test: error */ // in all its declarations or in none
_Dynamic int function(void); /* test: error */ // only a variable
typedef _Dynamic int type; /* test: error */ // only a variable
void parameter(_Dynamic int depth); /* test: error */ // a parameter can have only

void f(int n) {
    { _Dynamic long depth; } /* test: error */ // the dynamic variable is `int`
    { _Dynamic int missing; } /* test: error */ // has no outermost binding
    { _Dynamic int ordinary; } /* test: error */ // has no outermost binding
    { static _Dynamic int depth; } /* test: error */ // cannot be `static`
    { _Dynamic int depth, depth; } /* test: error */ // already declared
    goto inside; /* test: error */ // cannot enter the scope of a dynamic binding
    switch (n) {
        _Dynamic int depth = 1;
    case 1: /* test: error */ // cannot enter the scope of a dynamic binding
    inside:;
    }
}
