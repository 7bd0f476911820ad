/* Macro replacement and conditional groups (C11 6.10). */
#include <assert.h>
#include <string.h>

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define GIVES(text, ...) assert(!strcmp(EXPANDED(__VA_ARGS__), text))

#define itself itself + 1
#define ping(x) pong(x) ping
#define pong(x) ping(x)
#define JOIN(a, b) a##b
#define THREE(a, b, c) a##b##c
#define ONE 1
#define ONETWO 12
#define CALL(f) f(2)
#define DOUBLE(x) x * x
#define NAME DOUBLE
#define NOTHING
#define LOG(format, ...) log(format, ##__VA_ARGS__)
#define OPTIONAL(first, ...) first __VA_OPT__(and __VA_ARGS__)
#define NAMED(rest...) [rest]

#if -1 < 0u || 0x7fffffff + 1 < 0 || (0 && 1 / 0) || UNDEFINED || 'a' != 97 || (1 ? -1 : 0u) < 0
#error conditions use 64 bits, the usual conversions and short circuits
#elif !defined ONE || defined(TWO) || !__has_include(<stdio.h>) || __has_include("none.h") || !__has_builtin(__builtin_clz)
#error questions
#else
#if 0
#unknown directives and "unclosed quotes are skipped
#else
#define CHOSEN 1
#endif
#endif

#pragma push_macro("ONE")
#undef ONE
#pragma pop_macro("ONE")

#define HEADER <limits.h>
#include HEADER
#include "once.h"
#include "once.h"

/* These only look guarded, so each inclusion counts. */
int inclusions = 0
#include "with_else.h"
#include "with_else.h"
#include "with_tail.h"
#include "with_tail.h"
    ;

int main(void) <%
    assert(inclusions == 211);
    GIVES("itself + 1", itself);
    GIVES("ping(1) ping", ping(1));
    GIVES("12 1 1 <<= 1e+", JOIN(ONE, TWO) JOIN(, ONE) THREE(, ONE, ) JOIN(<, <=) JOIN(1e, +));
    GIVES("2 * 2 3 * 3 DOUBLE", CALL(DOUBLE) NAME(3) DOUBLE NOTHING);
    GIVES("(a, b) * (a, b)", DOUBLE((a, b)));
    GIVES("log(a) log(a,b)", LOG(a) LOG(a,b));
    GIVES("a and b, c [1, 2]", OPTIONAL(a, b, c) NAMED(1, 2));
    GIVES("a", OPTIONAL(a, NOTHING));
    assert(!strcmp(TEXT(  a   /* gone */ "b\n"  '"'  ), "a \"b\\n\" '\"'"));

    int first = __COUNTER__, digraphs<:2:> = {CHOSEN, CHAR_BIT};
    assert(__COUNTER__ == first + 1 && digraphs[1] == 8 && defined_once == 1 && __STDC_VERSION__ >= 201112);
#line 500 "elsewhere.c"
    assert(__LINE__ == 500 && !strcmp(__FILE__, "elsewhere.c"));
    return 0;
%>
