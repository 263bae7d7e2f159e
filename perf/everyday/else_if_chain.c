// An interpreter that finds each of its sixty operations with a chain of `else if`.
#include <stdint.h>
#include <stdio.h>

enum { LENGTH = 200 };

static uint8_t program[LENGTH];
static uint32_t seed = 27;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    for (uint32_t pc = 0; pc < LENGTH; pc++) program[pc] = (uint8_t)(next_random() % 60);
    uint32_t acc = 0;
    for (int run = 0; run < 250000; run++) {
        for (uint32_t pc = 0; pc < LENGTH; pc++) {
            uint8_t op = program[pc];
            if (op == 0) acc += pc + 17;
            else if (op == 1) acc ^= pc + 26;
            else if (op == 2) acc = acc * 11 - pc;
            else if (op == 3) acc -= pc ^ 44;
            else if (op == 4) acc += pc + 53;
            else if (op == 5) acc ^= pc + 62;
            else if (op == 6) acc = acc * 19 - pc;
            else if (op == 7) acc -= pc ^ 80;
            else if (op == 8) acc += pc + 89;
            else if (op == 9) acc ^= pc + 98;
            else if (op == 10) acc = acc * 27 - pc;
            else if (op == 11) acc -= pc ^ 116;
            else if (op == 12) acc += pc + 125;
            else if (op == 13) acc ^= pc + 134;
            else if (op == 14) acc = acc * 35 - pc;
            else if (op == 15) acc -= pc ^ 152;
            else if (op == 16) acc += pc + 161;
            else if (op == 17) acc ^= pc + 170;
            else if (op == 18) acc = acc * 43 - pc;
            else if (op == 19) acc -= pc ^ 188;
            else if (op == 20) acc += pc + 197;
            else if (op == 21) acc ^= pc + 206;
            else if (op == 22) acc = acc * 51 - pc;
            else if (op == 23) acc -= pc ^ 224;
            else if (op == 24) acc += pc + 233;
            else if (op == 25) acc ^= pc + 242;
            else if (op == 26) acc = acc * 59 - pc;
            else if (op == 27) acc -= pc ^ 260;
            else if (op == 28) acc += pc + 269;
            else if (op == 29) acc ^= pc + 278;
            else if (op == 30) acc = acc * 67 - pc;
            else if (op == 31) acc -= pc ^ 296;
            else if (op == 32) acc += pc + 305;
            else if (op == 33) acc ^= pc + 314;
            else if (op == 34) acc = acc * 75 - pc;
            else if (op == 35) acc -= pc ^ 332;
            else if (op == 36) acc += pc + 341;
            else if (op == 37) acc ^= pc + 350;
            else if (op == 38) acc = acc * 83 - pc;
            else if (op == 39) acc -= pc ^ 368;
            else if (op == 40) acc += pc + 377;
            else if (op == 41) acc ^= pc + 386;
            else if (op == 42) acc = acc * 91 - pc;
            else if (op == 43) acc -= pc ^ 404;
            else if (op == 44) acc += pc + 413;
            else if (op == 45) acc ^= pc + 422;
            else if (op == 46) acc = acc * 99 - pc;
            else if (op == 47) acc -= pc ^ 440;
            else if (op == 48) acc += pc + 449;
            else if (op == 49) acc ^= pc + 458;
            else if (op == 50) acc = acc * 107 - pc;
            else if (op == 51) acc -= pc ^ 476;
            else if (op == 52) acc += pc + 485;
            else if (op == 53) acc ^= pc + 494;
            else if (op == 54) acc = acc * 115 - pc;
            else if (op == 55) acc -= pc ^ 512;
            else if (op == 56) acc += pc + 521;
            else if (op == 57) acc ^= pc + 530;
            else if (op == 58) acc = acc * 123 - pc;
            else if (op == 59) acc -= pc ^ 548;
        }
    }
    printf("%u\n", acc);
    return 0;
}
