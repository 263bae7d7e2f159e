// Splits its input into tokens, and prints how many there are of each kind and a hash of them.
#include <stdint.h>
#include <stdio.h>

enum kind { END, KEYWORD, NAME, INTEGER, REAL, STRING, COMMENT, VERSION, OPERATOR, SPACE, BAD, KINDS };

static uint64_t hash;

static enum kind scan(const unsigned char **at) {
    const unsigned char *YYCURSOR = *at, *YYMARKER, *major, *minor;
    enum kind kind;
    /*!stags:re2c format = "const unsigned char *@@;"; */
    for (;;) {
    /*!re2c
        re2c:define:YYCTYPE = "unsigned char";
        re2c:yyfill:enable = 0;
        re2c:flags:tags = 1;
        re2c:flags:utf-8 = 1;

        digits = [0-9]+;
        letter = [a-zA-Z_\u00c0-\u024f\u0370-\u03ff\u4e00-\u9fff];

        "\x00" { return END; }
        "if" | "else" | "while" | "for" | "return" | "fn" | "let" | 'select' { kind = KEYWORD; break; }
        "v" @major digits "." @minor digits { hash += *major * 100 + *minor; kind = VERSION; break; }
        letter (letter | [0-9])* { kind = NAME; break; }
        (digits | '0x' [0-9a-fA-F]+) [uUlL]{0,3} { kind = INTEGER; break; }
        (digits "." [0-9]* | "." digits) ('e' [+-]? digits)? { kind = REAL; break; }
        ["] ([^"\\\n\x00] | [\\] [^\x00])* ["] { kind = STRING; break; }
        "//" [^\n\x00]* { kind = COMMENT; break; }
        "(*" { goto comment; }
        [-+*/%&|^<>=!] "="? | "<<" | ">>" | "..." | [(){}[\];:,.] { kind = OPERATOR; break; }
        [ \t\n]+ { kind = SPACE; break; }
        * { kind = BAD; break; }
    */
    comment:
    /*!re2c
        "*)" { kind = COMMENT; break; }
        "\x00" { return END; }
        * { goto comment; }
    */
    }
    *at = YYCURSOR;
    return kind;
}

int main(void) {
    static unsigned char text[1 << 20];
    long counts[KINDS] = {0};
    fread(text, 1, sizeof text - 1, stdin);
    const unsigned char *at = text;
    for (enum kind kind; (kind = scan(&at)) != END; counts[kind]++) hash = hash * 1000003 + (at - text) * KINDS + kind;
    for (int kind = KEYWORD; kind < KINDS; kind++) printf("%ld\n", counts[kind]);
    printf("%016llx\n", (unsigned long long)hash);
    return 0;
}
