// A stable merge sort of records by two keys, with insertion sort for short runs.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 50000 };

typedef struct {
    int group, id;
    double score;
} Record;

static Record records[COUNT];
static Record scratch[COUNT];
static uint32_t seed = 1616;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static bool precedes(const Record *a, const Record *b) {
    if (a->group != b->group) return a->group < b->group;
    return a->score > b->score;
}

static void insertion_sort(Record *items, int count) {
    for (int i = 1; i < count; i++) {
        Record item = items[i];
        int j = i;
        for (; j > 0 && precedes(&item, &items[j - 1]); j--) items[j] = items[j - 1];
        items[j] = item;
    }
}

static void merge(Record *to, const Record *left, int left_count, const Record *right, int right_count) {
    int i = 0;
    int j = 0;
    for (int k = 0; k < left_count + right_count; k++) {
        if (i == left_count || (j < right_count && precedes(&right[j], &left[i]))) to[k] = right[j++];
        else to[k] = left[i++];
    }
}

static void sort(Record *items, int count, Record *spare) {
    if (count <= 12) {
        insertion_sort(items, count);
        return;
    }
    int middle = count / 2;
    sort(items, middle, spare);
    sort(items + middle, count - middle, spare);
    for (int i = 0; i < count; i++) spare[i] = items[i];
    merge(items, spare, middle, spare + middle, count - middle);
}

int main(void) {
    uint32_t hash = 0;
    for (int round = 0; round < 24; round++) {
        for (int i = 0; i < COUNT; i++) {
            records[i].group = next_random() % 100;
            records[i].id = i;
            records[i].score = next_random() % 10000 / 100.0;
        }
        sort(records, COUNT, scratch);
        for (int i = 0; i < COUNT; i++) hash = hash * 31 + records[i].id;
        if (round % 8 == 7) printf("%u\n", hash);
    }
    return 0;
}
