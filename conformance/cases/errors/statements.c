/* Statements, labels and jumps (C11 6.8). */
struct point { int x; } point;
int outside = ({ 1; }); /* test: error */ // only inside a function
void *address = &&label; /* test: error */ // only inside a function

int f(int n, double d) {
    if (point) n++; /* test: error */ // a number or a pointer is needed
    while (point) n++; /* test: error */ // a number or a pointer is needed
    for (static int i;;) n++; /* test: error */ // cannot be `static`
    break; /* test: error */ // inside a loop or a `switch`
    case 1: n++; /* test: error */ // inside a `switch`
    default: n++; /* test: error */ // inside a `switch`
    switch (d) {} /* test: error */ // needs an integer
    switch (n) {
    case 1:
    case 2 - 1: /* test: error */ // has a case for 1 already
    case 5 ... 9:
    case 7: /* test: error */ // has a case for 7 already
    case n: /* test: error */ // must be a constant
    case 1.5: /* test: error */ // must be an integer
    default:
    default: /* test: error */ // has a `default` already
        continue; /* test: error */ // inside a loop
    }
again:
again: /* test: error */ // defined twice
    goto nowhere; /* test: error */ // there is no label
    goto *n; /* test: error */ // needs a pointer
    __asm__("" : "=r"(1)); /* test: error */ // must be an object
    return point; /* test: error */ // has the wrong type
}

void entering(int n) {
    goto past_array; /* test: error */ // cannot enter the scope of a variable-length array
    goto in_expression; /* test: error */ // cannot enter a statement expression
    {
        int array[n];
    past_array:;
    }
    ({ in_expression:; });
    switch (n) {
        typedef int row[n];
    case 1:; /* test: error */ // cannot enter the scope of a variable-length array
    }
}

void function_in_for(void) {
    for (int i = 0, g(void); i < 1; i++) {} /* test: error */ // only variables
}
