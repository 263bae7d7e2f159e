// Counting keys in an open-addressed hash table: 64-bit mixing and short probe loops.
#include <stdint.h>
#include <stdio.h>

enum { SLOTS = 1 << 16 };

static uint64_t keys[SLOTS];
static int counts[SLOTS];
static uint64_t seed = 88172645463325252u;

static uint64_t next_random(void) {
    seed ^= seed << 13;
    seed ^= seed >> 7;
    seed ^= seed << 17;
    return seed;
}

static uint64_t hash(uint64_t key) {
    key = (key ^ (key >> 30)) * 0xBF58476D1CE4E5B9u;
    key = (key ^ (key >> 27)) * 0x94D049BB133111EBu;
    return key ^ (key >> 31);
}

// The slot that holds `key`, or the empty one where it belongs. No key is zero.
static int find(uint64_t key) {
    int slot = (int)hash(key) & (SLOTS - 1);
    while (keys[slot] != 0 && keys[slot] != key) slot = (slot + 1) & (SLOTS - 1);
    return slot;
}

int main(void) {
    int distinct = 0;
    long found = 0;
    for (int round = 0; round < 70; round++) {
        for (int i = 0; i < SLOTS; i++) {
            keys[i] = 0;
            counts[i] = 0;
        }
        for (int i = 0; i < 100000; i++) {
            uint64_t key = next_random() % 45000 + 1;
            int slot = find(key);
            if (keys[slot] == 0) {
                keys[slot] = key;
                distinct++;
            }
            counts[slot]++;
        }
        for (int i = 0; i < 100000; i++) found += counts[find(next_random() % 90000 + 1)];
    }
    printf("%d\n%ld\n", distinct, found);
    return 0;
}
