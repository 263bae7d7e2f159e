#include <stddef.h>
#include "include/show.h"

wchar_t wide[] = L"aé€😀";
unsigned short utf16[] = u"aé€😀";
unsigned utf32[6] = U"aé€😀";
char utf8[] = u8"aé€😀";
struct { wchar_t name[3]; unsigned short tight[2]; } member = {L"x", u"yz"};
const wchar_t *pointer = L"abc" + 1;

int main(void) {
    BYTES(wide); BYTES(utf16); BYTES(utf32); BYTES(utf8); BYTES(member); INT(pointer[1]);
    TYPE(L'a'); TYPE(u'a'); TYPE(U'a'); TYPE(*L""); TYPE(*u""); TYPE(*U""); TYPE(*u8"");
    HEX(L'€'); HEX(u'\u20ac'); HEX(U'😀'); INT(L'\377'); INT(L'\xffffffff'); INT(U'\xffffffff'); INT(u'\xffff');
    BYTES(u"\U0001F600\xd800\777");
    BYTES(L"\x12345\0z");
    /* A prefix on any piece decides how every piece is read. */
    BYTES("é" L"b" "\xe9");
    BYTES("😀" u"");
    BYTES(u8"a" "\xff");
    wchar_t local[4] = L"é";
    unsigned short braced[] = {u"ok"};
    BYTES(local); BYTES(braced);
    return 0;
}
