// A calculator by recursive descent, run on random formulas with changing variables.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static const char OPERATORS[] = "++--**/";

typedef struct {
    int at;
    uint64_t variables[26];
} Parser;

static char formula[8192];
static int length;
static uint32_t seed = 1414;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void emit(char c) { formula[length++] = c; }

static void write_formula(int depth) {
    for (int i = 0, count = 2 + next_random() % 3; i < count; i++) {
        if (i > 0) emit(OPERATORS[next_random() % 7]);
        int choice = next_random() % 10;
        if (choice < 5 && depth > 0) {
            if (choice == 0) emit('-');
            emit('(');
            write_formula(depth - 1);
            emit(')');
        } else if (choice < 7) {
            emit((char)('a' + next_random() % 26));
        } else {
            for (int k = 0, digits = 1 + next_random() % 4; k < digits; k++) emit((char)('0' + next_random() % 10));
        }
    }
}

static bool accept(Parser *parser, char c) {
    if (formula[parser->at] != c) return false;
    parser->at++;
    return true;
}

static uint64_t sum(Parser *parser);

static uint64_t factor(Parser *parser) {
    if (accept(parser, '-')) return -factor(parser);
    if (accept(parser, '(')) {
        uint64_t inner = sum(parser);
        accept(parser, ')');
        return inner;
    }
    char c = formula[parser->at];
    if (c >= 'a' && c <= 'z') {
        parser->at++;
        return parser->variables[c - 'a'];
    }
    uint64_t value = 0;
    while (formula[parser->at] >= '0' && formula[parser->at] <= '9') value = 10 * value + (formula[parser->at++] - '0');
    return value;
}

static uint64_t product(Parser *parser) {
    uint64_t value = factor(parser);
    for (;;) {
        if (accept(parser, '*')) {
            value *= factor(parser);
        } else if (accept(parser, '/')) {
            uint64_t divisor = factor(parser);
            if (divisor != 0) value /= divisor;
        } else {
            return value;
        }
    }
}

static uint64_t sum(Parser *parser) {
    uint64_t value = product(parser);
    for (;;) {
        if (accept(parser, '+')) value += product(parser);
        else if (accept(parser, '-')) value -= product(parser);
        else return value;
    }
}

int main(void) {
    Parser parser = {0};
    uint64_t hash = 0;
    for (int round = 0; round < 16000; round++) {
        length = 0;
        write_formula(4);
        emit(';');
        for (int i = 0; i < 26; i++) {
            parser.variables[i] = next_random();
            parser.at = 0;
            hash = hash * 31 + sum(&parser);
        }
        if (round % 4000 == 3999) printf("%lu\n", hash);
    }
    return 0;
}
