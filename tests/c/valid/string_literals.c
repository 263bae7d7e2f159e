#include "include/show.h"

char exact[3] = "abc", padded[6] = "ab", sized[] = "a\0b", braced[] = {"xy"};
unsigned char high[] = "\xff\200";
signed char negative[] = "\xfe";
char rows[][4] = {"a", "bcde", {"fg"}, {'h'}};
const char *middle = "pointer" + 3, *element = &"element"[2];

int main(void) {
    INT('a'); TYPE('a'); INT('"'); INT('\''); INT('\377'); INT('\x80'); INT('\0'); INT('\e'); INT('ab'); HEX('abcd');
    BYTES("\a\b\f\n\r\t\v\\\'\"\?");
    BYTES("\1\12\123\1234\08");
    BYTES("\x1g\x000041");
    BYTES("\x4" "1" "\1" "1");
    BYTES("");
    BYTES("" "a" /* between */ ""
          "b");
    BYTES("é\u00e9\u20ac\U0001F600");
    BYTES(exact); BYTES(padded); BYTES(sized); BYTES(braced); BYTES(rows);
    INT(high[0] + high[1]); INT(negative[0]); INT("\xff"[0]);
    TEXT(middle); TEXT(element); INT(2["abc"]); INT(*"z"); TYPE("a"); INT(sizeof *&"abc"); INT(sizeof("abc" + 0));
    for (int i = 0; i < 2; i++) {
        char local[9] = "hi", tight[2] = "yo", grid[2][3] = {"a", "bc"};
        BYTES(local); BYTES(tight); BYTES(grid);
        local[0] = local[8] = tight[1] = grid[0][2] = 'x';
    }
    return 0;
}
