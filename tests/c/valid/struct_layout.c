#include <stddef.h>
#include "include/show.h"

#define CASE(name) printf("%s: size %zu, align %zu, x at %zu\n", #name, sizeof(struct name), _Alignof(struct name), offsetof(struct name, x))
#define PACKED __attribute__((__packed__))
#define ALIGNED(n) __attribute__((aligned(n)))

typedef int loose_int ALIGNED(1);
typedef int strict_int ALIGNED(16);
struct plain { char c; double x; short s; };
struct nested { char c; struct { short s; char c; } x[3]; };
struct empty {};
struct after_empty { char c; struct empty e; char x; };
struct zero_length { char c; long x[0]; };
struct flexible { int i; char c; short x[]; };
struct anonymous { char c; union { int i; struct { char d; long x; }; }; };
struct PACKED before { char c; long x; };
struct after { char c; long x; } PACKED;
struct member { char c; int x PACKED; short s; };
struct PACKED holds_plain { char c; struct plain x; };
struct holds_packed { char c; struct after x; };
struct PACKED packed_aligned_member { char c; int x ALIGNED(2); };
struct packed_then_aligned { char c; int x; } __attribute__((packed, aligned(4)));
struct raised { char c; char x ALIGNED(32); };
struct not_lowered { char c; int x ALIGNED(1); };
struct lowered { char c; loose_int x; };
struct by_typedef { char c; strict_int x; };
struct PACKED packed_typedef { char c; strict_int x; };
struct largest { char x; } __attribute__((aligned));
struct keyword { char c; _Alignas(8) _Alignas(2) char x, y; _Alignas(0) char z; };
struct as_type { char c; _Alignas(double) short x; };
struct one_declarator { char c, a ALIGNED(8), x; };
#pragma pack(push, 2)
struct pack2 { char c; long x; };
struct pack2_aligned { char c; int x ALIGNED(16); };
#pragma pack(push)
#pragma pack(1)
struct pack1 { char c; struct { char d; int i; } x; };
#pragma pack(pop)
struct pack2_again { char c; int x; };
#pragma pack(pop)
struct unpacked { char c; long x; };
union sized { char c[9]; int i; };

int main(void) {
    CASE(plain); CASE(nested); CASE(after_empty); CASE(zero_length); CASE(flexible); CASE(anonymous);
    CASE(before); CASE(after); CASE(member); CASE(holds_plain); CASE(holds_packed); CASE(packed_aligned_member);
    CASE(packed_then_aligned); CASE(raised); CASE(not_lowered); CASE(lowered); CASE(by_typedef); CASE(packed_typedef);
    CASE(largest); CASE(keyword); CASE(as_type); CASE(one_declarator);
    CASE(pack2); CASE(pack2_aligned); CASE(pack1); CASE(pack2_again); CASE(unpacked);
    LAYOUT(struct empty); LAYOUT(union sized); LAYOUT(strict_int); LAYOUT(max_align_t); LAYOUT(short[3][5]);
    struct after row[2] = {{1, 0x1122334455667788}, {2, -1}};
    row[1].x += row[0].x; BYTES(row);
    return 0;
}
