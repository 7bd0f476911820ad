/* String literals and character constants, narrow, wide and Unicode. */
#include <assert.h>
#include <string.h>

static int größe = 1;

int main(void) {
    assert(sizeof "a\0b" == 4 && "ab" "cd"[2] == 'c' && !strcmp("\x41" "B\103\0618", "ABC18"));
    assert(!strcmp("\a\b\t\n\v\f\r\\\"\'\?", "\7\10\11\12\13\14\15\134\42\47\77"));
    assert(!strcmp("é€", "\xc3\xa9\xe2\x82\xac") && !strcmp(u8"\u00e9", "é"));
    assert(sizeof L"é€" == 12 && L"é€"[1] == 0x20ac && L'€' == 0x20ac && sizeof("a" L"b") == 12);
    assert(sizeof u"😀" == 6 && u"😀"[0] == 0xd83d && u"\U0001f600"[1] == 0xde00 && U"😀"[0] == U'\U0001f600');
    assert(sizeof u'a' == 2 && U'a' - 'b' > 0 && gr\u00f6\u00dfe == 1);

    unsigned short wide[4] = u"ab";
    assert(wide[1] == 'b' && wide[3] == 0 && !strcmp(__func__, "main") && sizeof __func__ == 5);
    assert(!strcmp("one \
line", "one line"));
    return 0;
}
