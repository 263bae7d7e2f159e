#inc\
lude "include/sh\
ow.h"

#def\
ine LO\
NG(a, \
b) a #\
# b
#define CALL\
(x) (x + 1)

in\
t ma\
\
in(void) {
    int num\
ber = 0\
x1\
0, *pointer = &number;
    number <\
<\
= 1;
    INT(number);
    // This comment goes on. \
    number = 0;
    /\
* So does this one. *\
/ number +\
+; /\
/ number = 0;
    INT(*pointer);
    TEXT("one \
two\\
n");
    INT('\
a');
    REAL(1.\
5e\
+\
1);
    INT(sizeof L\
"ab");
    INT(LONG(1, 2) + CALL(3));
    int line = __LINE__;
    INT(line);
    ret\
urn 0;
}
