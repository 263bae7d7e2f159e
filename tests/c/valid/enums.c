#include "include/show.h"

enum counted { a, b, c = 10, d, e = b, f, g = d * 2, };
enum negative { minus = -2, next };
enum full { top = 0xffffffff };
enum wide { small = 1, huge = 0x100000000, after_huge };
enum wide_negative { below = -1, above = 0x80000000 };
enum __attribute__((packed)) byte { byte_max = 255 };
enum signed_short { short_min = -129 } __attribute__((packed));
typedef enum { off, on __attribute__((deprecated)) } state;
struct holder { enum { inner = 4 } member; };

static enum counted following(enum counted n) { return n + 1; }

int main(void) {
    printf("%d %d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, next, off, inner);
    /* An enum with no negative value is unsigned, though its constants are ints. */
    enum counted counted = a; enum negative negative = next;
    TYPE(a); TYPE(counted); TYPE(negative); TYPE(top); TYPE(huge); TYPE(small); TYPE((enum byte)0); TYPE((enum signed_short)0);
    INT(counted - 1 < 0); INT(a - 1 < 0); INT(negative < 0); INT(top); INT(after_huge); INT(above);
    LAYOUT(state); LAYOUT(enum full); LAYOUT(enum wide); LAYOUT(enum wide_negative); LAYOUT(enum byte); LAYOUT(enum signed_short);
    counted++; counted |= 64; INT(following(counted)); REAL(negative);
    enum byte byte = byte_max; INT(++byte);
    unsigned *compatible = &counted; INT(*compatible);
    return 0;
}
