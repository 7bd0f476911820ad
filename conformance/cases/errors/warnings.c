/* Legal code that is probably a mistake. It builds, and each marked line draws a warning. */
#include <stdarg.h>
#include <stdio.h>

#define LIMIT 1
#define LIMIT 2 // warning: is redefined
#warning look here // warning: look here
#undef LIMIT please // warning: text after the directive

untyped; // warning: the type is missing
int; // warning: declares nothing
struct holder { int; int member; }; // warning: declares no member
void unseen(struct secret *); // warning: unknown outside this prototype
int lengthless[]; // warning: it has one element
int pair[2] = {1, 2, 3}; // warning: has no room
char word[2] = "long"; // warning: too long
char byte = 300; // warning: becomes 44
int letters = 'ab'; // warning: more than one character
char *escape = "\q"; // warning: unknown escape
int odd __attribute__((sparkly)); // warning: unknown attribute

int old_style(a) { return a; } // warning: old-style

int *dangling(void) {
    int local[2] = {0};
    return &local[1]; // warning: is gone once the function returns
}

int sign(int n) {
    if (n < 0) return -1;
    if (n > 0) return 1;
} // warning: without returning

int bare(void) { return; } // warning: has no value
void valued(void) { return 1; } // warning: is dropped
int length(int array[8]) { return sizeof array; } // warning: the size of a pointer

int total(int count, ...) {
    va_list list;
    int sum; // warning: never given a first value
    va_start(list, count);
    for (unsigned i = count; i >= 0; i--) // warning: always holds
        sum += va_arg(list, char); // warning: is passed as `int`
    return sum;
}

void pointers(int *p, const int *fixed, double *real, int n) {
    p = n; // warning: makes a pointer from an integer
    n = p; // warning: makes an integer from a pointer
    p = real; // warning: the wrong type of pointer
    p = fixed; // warning: discards `const`
    n = p == real; // warning: mixes
    n = p == 1; // warning: mixes
}

void slips(int n, char *name) {
    if (n = 1) n++; // warning: this condition assigns
    n == 2; // warning: has no effect
    if (n & 1 == 0) n++; // warning: the comparison is done before
    if (0 < n < 9) n++; // warning: the 0 or 1
    if (name == "yes") n++; // warning: compares addresses
    if (n > 1); // warning: is the whole body
    n = pair[3]; // warning: outside this array
    n = n / 0; // warning: division by zero
    n = n << 32; // warning: by 0 to 31 places
    n = strlen(name); // warning: called before it is declared
}

void formats(int n, double real, char *name) {
    printf("%d", real); // warning: needs `int`
    printf("%lld", n); // warning: needs `long long`
    printf("%s", n); // warning: needs `char *`
    printf("%*d %d", n, n); // warning: has no argument
    printf("%d", n, n); // warning: no conversion for this argument
    scanf("%d", n); // warning: needs `int *`
    scanf("%f", &real); // warning: needs `float *`
}

/* None of this is a mistake. */
int quiet(int n, char *name, long wide) {
    int later, unused;
    (void)unused;
    if ((later = n)) printf("%5.*s %d %zu %c %%\n", n, name, wide, sizeof n, *name);
    scanf("%*d %9[^]a] %i", name, &n);
    while (*name++);
    n = 0 ? 1 / 0 : later;
    switch (n) {
    case 1: return 1; break;
    default: for (;;) {}
    }
}

int main(void) { return 0; }

/* Two integer types of one size are different types only if they differ in more than sign. */
unsigned *same_but_for_sign(int *number) { return number; }
long *another_type(int *number) { return number; } // warning: wrong type of pointer

void copy_constant(char *to, const char *from) { __builtin_memcpy(to, from, __builtin_strchr(from, 'x') - from); }
