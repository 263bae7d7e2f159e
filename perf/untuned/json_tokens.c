// Random JSON, written out and then split into tokens.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { END, MARK, STRING, NUMBER, WORD };

typedef struct { int kind, start, end, value; } Token;

static char text[400000];
static int length;
static uint32_t seed = 1313;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void emit(char c) { text[length++] = c; }

static void emit_all(const char *s) {
    while (*s) emit(*s++);
}

static void write_string(void) {
    emit('"');
    for (int i = 0, count = 2 + next_random() % 14; i < count; i++) {
        int letter = next_random() % 27;
        if (letter == 26) emit_all("\\\"");
        else emit((char)('a' + letter));
    }
    emit('"');
}

static void write_value(int depth) {
    int choice = next_random() % (depth < 4 ? 7 : 5);
    switch (choice) {
    case 0: case 1:
        write_string();
        break;
    case 2: case 3:
        for (int i = 0, count = 1 + next_random() % 7; i < count; i++) emit((char)('1' + next_random() % 9));
        break;
    case 4:
        emit_all(next_random() % 3 == 0 ? "null" : "true");
        break;
    default:
        emit(choice == 5 ? '[' : '{');
        for (int i = 0, count = next_random() % 7; i < count; i++) {
            if (i > 0) emit_all(", ");
            if (choice == 6) {
                write_string();
                emit_all(": ");
            }
            write_value(depth + 1);
        }
        emit_all(choice == 5 ? "]" : "}\n");
    }
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static Token next_token(const char *s, int size, int at) {
    while (at < size && (s[at] == ' ' || s[at] == '\n' || s[at] == '\t')) at++;
    Token token = {END, at, at, 0};
    if (at == size) return token;
    switch (s[at]) {
    case '{': case '}': case '[': case ']': case ',': case ':':
        token.kind = MARK;
        at++;
        break;
    case '"':
        token.kind = STRING;
        at++;
        while (s[at] != '"') at += s[at] == '\\' ? 2 : 1;
        at++;
        break;
    default:
        token.kind = is_digit(s[at]) ? NUMBER : WORD;
        while (at < size && is_digit(s[at])) token.value = 10 * token.value + (s[at++] - '0');
        while (at < size && s[at] >= 'a' && s[at] <= 'z') at++;
    }
    token.end = at;
    return token;
}

int main(void) {
    int bytes[5] = {0};
    long sum = 0;
    for (int round = 0; round < 16; round++) {
        length = 0;
        while (length < 300000) {
            write_value(0);
            emit('\n');
        }
        for (int pass = 0; pass < 8; pass++) {
            Token token = next_token(text, length, 0);
            while (token.kind != END) {
                bytes[token.kind] += token.end - token.start;
                sum += token.value;
                token = next_token(text, length, token.end);
            }
        }
    }
    for (int kind = MARK; kind < 5; kind++) printf("%d\n", bytes[kind]);
    printf("%ld\n", sum);
    return 0;
}
