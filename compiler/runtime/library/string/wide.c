/* Wide strings, and their conversion to and from UTF-8 (C11 7.22.7, 7.22.8, 7.28, 7.29.4, 7.29.6). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>

#include "../internal.h"

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)
#define SECOND_HALF ((size_t)-3)

enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES_END = 0xe000, LAST_CODE = 0x10ffff };

/* Returns how many bytes UTF-8 takes for a code, or 0 if the code is no character. */
static int encoded_length(u32 code) {
    if (code > LAST_CODE || (code >= HIGH_SURROGATE && code < SURROGATES_END)) return 0;
    return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

static size_t invalid(void) {
    errno = EILSEQ;
    return INVALID;
}

size_t wcrtomb(char *text, wchar_t wide, mbstate_t *state) {
    if (!text) return 1;
    int length = encoded_length(wide);
    if (length == 0) return invalid();
    for (int i = length - 1; i > 0; i--, wide >>= 6) text[i] = 0x80 | (wide & 0x3f);
    text[0] = length == 1 ? wide : 0xff00 >> length | wide;
    return length;
}

/* Inside a character, __missing is 4 * its whole length + the number of bytes still to come. */
size_t mbrtowc(wchar_t *wide, const char *text, size_t size, mbstate_t *state) {
    static mbstate_t hidden;
    if (!state) state = &hidden;
    if (!text) wide = NULL, text = "", size = 1;
    for (size_t used = 0; used < size;) {
        u32 next = (byte)text[used++];
        int ones = __builtin_clz(~(next << 24));
        if ((ones == 1) != (state->__missing != 0) || ones > 4) return state->__missing = 0, invalid();
        if (ones == 1) state->__value = state->__value << 6 | (next & 0x3f);
        else state->__value = next & 0x7f >> ones, state->__missing = 5 * (ones ? ones : 1);
        if (--state->__missing % 4 != 0) continue;
        int length = state->__missing / 4;
        state->__missing = 0;
        if (encoded_length(state->__value) != length) return invalid();
        if (wide) *wide = state->__value;
        return state->__value ? used : 0;
    }
    return INCOMPLETE;
}

size_t mbrlen(const char *text, size_t size, mbstate_t *state) { return mbrtowc(NULL, text, size, state); }
int mbsinit(const mbstate_t *state) { return !state || state->__missing == 0; }
wint_t btowc(int c) { return (unsigned)c < 0x80 ? (wint_t)c : WEOF; }
int wctob(wint_t wide) { return wide < 0x80 ? (int)wide : EOF; }

int mbtowc(wchar_t *wide, const char *text, size_t size) {
    mbstate_t state = {0};
    size_t used = mbrtowc(wide, text, size, &state);
    return used == INCOMPLETE ? invalid() : used;
}

int mblen(const char *text, size_t size) { return mbtowc(NULL, text, size); }
int wctomb(char *text, wchar_t wide) { return text ? wcrtomb(text, wide, NULL) : 0; }

size_t mbstowcs(wchar_t *to, const char *text, size_t limit) {
    size_t count = 0;
    for (; !to || count < limit; count++) {
        int used = mbtowc(to ? to + count : NULL, text, MB_CUR_MAX);
        if (used < 0) return INVALID;
        if (used == 0) break;
        text += used;
    }
    return count;
}

size_t wcstombs(char *to, const wchar_t *wide, size_t size) {
    size_t length = 0;
    for (; !to || length < size; wide++) {
        size_t needed = encoded_length(*wide);
        if (needed == 0) return invalid();
        if (to && length + needed > size) break;
        if (to) wctomb(to + length, *wide);
        if (!*wide) break;
        length += needed;
    }
    return length;
}

size_t mbrtoc32(char32_t *code, const char *text, size_t size, mbstate_t *state) {
    return mbrtowc((wchar_t *)code, text, size, state);
}

size_t c32rtomb(char *text, char32_t code, mbstate_t *state) { return wcrtomb(text, code, state); }

/* Between the two halves of a surrogate pair, __missing is -1 and __value is the half that waits. */
size_t mbrtoc16(char16_t *unit, const char *text, size_t size, mbstate_t *state) {
    static mbstate_t hidden;
    if (!state) state = &hidden;
    size_t used = SECOND_HALF;
    if (state->__missing < 0) state->__missing = 0;
    else if ((used = mbrtowc(NULL, text, size, state)) >= INCOMPLETE) return used;
    u32 code = state->__value;
    if (code >= 0x10000) {
        *state = (mbstate_t){-1, LOW_SURROGATE + code % 0x400};
        code = HIGH_SURROGATE + (code - 0x10000) / 0x400;
    }
    if (unit && text) *unit = code;
    return used;
}

size_t c16rtomb(char *text, char16_t unit, mbstate_t *state) {
    static mbstate_t hidden;
    if (!state) state = &hidden;
    if (state->__missing < 0) {
        state->__missing = 0;
        if (unit < LOW_SURROGATE || unit >= SURROGATES_END) return invalid();
        return wcrtomb(text, 0x10000 + state->__value % 0x400 * 0x400 + unit % 0x400, state);
    }
    if (unit < HIGH_SURROGATE || unit >= LOW_SURROGATE) return wcrtomb(text, unit, state);
    *state = (mbstate_t){-1, unit};
    return 0;
}

size_t wcslen(const wchar_t *text) { return wcschr(text, 0) - text; }
wchar_t *wcscpy(wchar_t *to, const wchar_t *from) { return wmemcpy(to, from, wcslen(from) + 1); }
int wcscmp(const wchar_t *left, const wchar_t *right) { return wcsncmp(left, right, -1); }
wchar_t *wmemcpy(wchar_t *to, const wchar_t *from, size_t count) { return memcpy(to, from, count * sizeof *to); }
wchar_t *wmemmove(wchar_t *to, const wchar_t *from, size_t count) { return memmove(to, from, count * sizeof *to); }

wchar_t *wcsncpy(wchar_t *to, const wchar_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) to[i] = *from ? *from++ : 0;
    return to;
}

wchar_t *wcscat(wchar_t *to, const wchar_t *from) {
    wcscpy(to + wcslen(to), from);
    return to;
}

int wcsncmp(const wchar_t *left, const wchar_t *right, size_t limit) {
    for (; limit > 0; limit--, left++, right++)
        if (!*left || *left != *right) return wmemcmp(left, right, 1);
    return 0;
}

int wmemcmp(const wchar_t *left, const wchar_t *right, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (left[i] != right[i]) return left[i] < right[i] ? -1 : 1;
    return 0;
}

wchar_t *wcschr(const wchar_t *text, wchar_t wanted) {
    for (; *text != wanted; text++)
        if (!*text) return NULL;
    return (wchar_t *)text;
}

wchar_t *wcsrchr(const wchar_t *text, wchar_t wanted) {
    for (size_t i = wcslen(text) + 1; i-- > 0;)
        if (text[i] == wanted) return (wchar_t *)text + i;
    return NULL;
}

wchar_t *wcsstr(const wchar_t *text, const wchar_t *pattern) {
    for (size_t length = wcslen(pattern); wcsncmp(text, pattern, length) != 0; text++)
        if (!*text) return NULL;
    return (wchar_t *)text;
}

wchar_t *wmemchr(const wchar_t *block, wchar_t wanted, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (block[i] == wanted) return (wchar_t *)block + i;
    return NULL;
}

wchar_t *wmemset(wchar_t *block, wchar_t value, size_t count) {
    for (size_t i = 0; i < count; i++) block[i] = value;
    return block;
}
