/* The less common functions on wide text, qsort_r, and the generators of 48 bits. */
#define _GNU_SOURCE
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static int by_remainder(const void *a, const void *b, void *divisor) {
    return *(const int *)a % *(int *)divisor - *(const int *)b % *(int *)divisor;
}

int main(void) {
    wchar_t text[16] = L" one,,two", *rest, *copy = wcsdup(wcsncat(text, L" 3x", 2));
    assert(wcscmp(wcstok(text, L" ,", &rest), L"one") == 0 && wcscmp(wcstok(NULL, L" ,", &rest), L"two") == 0);
    assert(wcstol(wcstok(NULL, L" ,", &rest), NULL, 10) == 3 && !wcstok(NULL, L" ,", &rest));
    assert(wcscasecmp(copy, L" ONE,,two 3") == 0 && wcswidth(copy, 99) == 11 && wcwidth(L'\n') == -1);
    assert(wcstod(L" -1.5e1z", &rest) == -15 && *rest == L'z' && iswctype(L'7', wctype("digit")) && !wctype("word"));

    const char *narrow = "abc";
    assert(mbsrtowcs(text, &narrow, 2, NULL) == 2 && *narrow == 'c' &&
        mbsrtowcs(text + 2, &narrow, 9, NULL) == 1 && !narrow);
    const wchar_t *wide = text;
    char back[4];
    assert(wcsrtombs(back, &wide, sizeof back, NULL) == 3 && !wide && strcmp(back, "abc") == 0);

    int numbers[] = {19, 30, 25}, divisor = 10;
    qsort_r(numbers, 3, sizeof *numbers, by_remainder, &divisor);
    assert(numbers[0] == 30 && numbers[2] == 19);

    srand48(5);
    unsigned short state[] = {0x330e, 5, 0};
    assert(nrand48(state) == lrand48() && jrand48(state) == mrand48() && erand48(state) == drand48());
    free(copy);
}
