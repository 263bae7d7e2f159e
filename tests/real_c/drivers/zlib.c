// zlib ROUNDS FILE: compresses several kinds of data in every way, restores them, and prints sizes and checksums.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zlib.h"

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

enum { SIZE = 200000 };
enum kind { WORDS, RUNS, WAVE, NOISE, KINDS };

static unsigned char plain[SIZE], packed[2 * SIZE], restored[SIZE];
static unsigned state = 1;

static unsigned below(unsigned limit) {
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
}

static unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }

static void fill(enum kind kind) {
    static const char *const words[] = {"the ", "compiler ", "reads ", "a ", "long ", "table, ", "and ", "stops.\n"};
    for (unsigned at = 0, size; at < SIZE; at += size) {
        const char *word = words[below(8)];
        size = smaller(SIZE - at, kind == WORDS ? strlen(word) : kind == RUNS ? 1 + below(400) : 1);
        if (kind == WORDS) memcpy(plain + at, word, size);
        else memset(plain + at, kind == WAVE ? at % 251 / 3 + below(4) : below(256), size);
    }
}

// Small, uneven pieces make both directions stop and resume in every state.
static uLong deflate_in_pieces(int level, int bits, int strategy) {
    z_stream z = {.next_in = plain, .next_out = packed};
    CHECK(deflateInit2(&z, level, Z_DEFLATED, bits, 1 + below(9), strategy) == Z_OK);
    for (int status = Z_OK; status != Z_STREAM_END;) {
        z.avail_in = smaller(SIZE - z.total_in, 1 + below(3000));
        int flush = z.total_in == SIZE ? Z_FINISH : below(20) ? Z_NO_FLUSH : Z_PARTIAL_FLUSH + (int)below(3);
        do {
            z.avail_out = 7 + below(900);
            status = deflate(&z, flush);
            CHECK(status != Z_STREAM_ERROR);
        } while (z.avail_out == 0 && status != Z_STREAM_END);
    }
    CHECK(deflateEnd(&z) == Z_OK);
    return z.total_out;
}

static void inflate_in_pieces(uLong size, int bits) {
    z_stream z = {.next_in = packed, .next_out = memset(restored, 0, SIZE)};
    CHECK(inflateInit2(&z, bits) == Z_OK);
    for (int status = Z_OK; status != Z_STREAM_END;) {
        z.avail_in = smaller(size - z.total_in, 1 + below(700));
        z.avail_out = smaller(SIZE - z.total_out, 1 + below(5000));
        status = inflate(&z, Z_NO_FLUSH);
        CHECK(status == Z_OK || status == Z_STREAM_END);
    }
    CHECK(inflateEnd(&z) == Z_OK && memcmp(plain, restored, SIZE) == 0);
}

static unsigned no_more_input(void *unused, unsigned char **next) { return 0; }

static int add_to_crc(void *crc, unsigned char *data, unsigned size) {
    *(uLong *)crc = crc32(*(uLong *)crc, data, size);
    return 0;
}

static void inflate_by_callbacks(void) {
    static unsigned char window[1 << 15];
    z_stream z = {.next_in = packed, .avail_in = deflate_in_pieces(6, -15, Z_DEFAULT_STRATEGY)};
    uLong crc = 0;
    CHECK(inflateBackInit(&z, 15, window) == Z_OK);
    CHECK(inflateBack(&z, no_more_input, NULL, add_to_crc, &crc) == Z_STREAM_END);
    CHECK(inflateBackEnd(&z) == Z_OK && crc == crc32(0, plain, SIZE));
}

static void damage(void) {
    uLong size = sizeof packed;
    CHECK(compress2(packed, &size, plain, SIZE, 9) == Z_OK);
    for (int i = 0; i < 8; i++) {
        unsigned at = below(smaller(size, 4 << i)), bit = 1 << below(8);
        uLong room = SIZE;
        packed[at] ^= bit;
        int status = uncompress(restored, &room, packed, size);
        printf("  damage at %u: %d after %lu\n", at, status, room);
        packed[at] ^= bit;
    }
}

static void through_a_file(const char *path) {
    char line[80];
    gzFile file = gzopen(path, "wb4");
    CHECK(file && gzprintf(file, "%s %d %.3f %lx\n", "head", -3, 2.5, 1UL << 40) > 0);
    CHECK(gzwrite(file, plain, SIZE) == SIZE && gzsetparams(file, 1, Z_RLE) == Z_OK && gzputc(file, '!') == '!');
    CHECK(gzclose(file) == Z_OK && (file = gzopen(path, "rb")) && gzgets(file, line, sizeof line));
    CHECK(gzseek(file, 1000, SEEK_CUR) > 0 && gzread(file, restored, SIZE - 1000) == SIZE - 1000);
    CHECK(memcmp(restored, plain + 1000, SIZE - 1000) == 0 && gzgetc(file) == '!' && gzgetc(file) == -1);
    printf("  file of %ld: %s", (long)gzoffset(file), line);
    CHECK(gzclose(file) == Z_OK && remove(path) == 0);
}

int main(int argc, char **argv) {
    static const int formats[] = {15, -15, 31, 10};
    if (argc != 3) return 2;
    for (int round = KINDS * atoi(argv[1]); round > 0; round--) {
        fill(round % KINDS);
        uLong crc = crc32(0, plain, SIZE), adler = adler32(1, plain, SIZE);
        printf("data %08lx %08lx\n", crc, adler);
        CHECK(crc32_combine(crc32(0, plain, 777), crc32(0, plain + 777, SIZE - 777), SIZE - 777) == crc);
        CHECK(adler32_combine(adler32(1, plain, 777), adler32(1, plain + 777, SIZE - 777), SIZE - 777) == adler);
        // Each level, then each other strategy.
        for (int i = 0; i <= 9 + Z_FIXED; i++) {
            int bits = formats[below(4)];
            uLong size = i <= 9 ? deflate_in_pieces(i, bits, Z_DEFAULT_STRATEGY) : deflate_in_pieces(6, bits, i - 9);
            printf("  way %d, format %d: %lu %08lx\n", i, bits, size, crc32(0, packed, size));
            inflate_in_pieces(size, bits);
        }
        inflate_by_callbacks();
        damage();
        through_a_file(argv[2]);
    }
    return 0;
}
