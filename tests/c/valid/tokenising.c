%:include "include/show.h"
%:define CAT(a, b) a %:%: b
%:define QUOTE(a) %:a

int main(void) <%
    int array<:3:> = <% 1, 2, 3 }, a = 5, b = 2;
    INT(array<:1] + CAT(1, 0));
    TEXT(QUOTE(<:));
    INT(a+++b);
    INT(a---b);
    INT(a-->b);
    INT(a- -b);
    INT(a+++ ++b);
    INT(a&&&b);
    INT(a<<b>>1>=b);
    INT(a?b:-a);
    REAL(a?.5:1.);
    INT(a/**//b);
    INT(a/ *array);
    int c = 8 //* not a block comment */ 2
        + 1 /*/ still a comment */ + /***/ 1;
    INT(c);
    int with$dollar = 1, caf\u00e9 = 2, größe = 3, L = 4, u8 = 5, u = 6, U = 7;
    INT(with$dollar);
    printf("%d\n", café + gr\u00f6\U000000dfe + L + u8 + u + U);
    TEXT("??= stays, as trigraphs are off");
    return 0;
%>
