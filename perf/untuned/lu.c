// Linear systems, solved by LU decomposition with partial pivoting.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 160 };

static double matrix[N][N];
static int order[N];
static uint32_t seed = 101;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void swap_rows(double a[N][N], int i, int j) {
    for (int k = 0; k < N; k++) {
        double kept = a[i][k];
        a[i][k] = a[j][k];
        a[j][k] = kept;
    }
    int row = order[i];
    order[i] = order[j];
    order[j] = row;
}

static void decompose(double a[N][N]) {
    for (int i = 0; i < N; i++) order[i] = i;
    for (int k = 0; k < N; k++) {
        int pivot = k;
        for (int i = k + 1; i < N; i++) {
            if (fabs(a[i][k]) > fabs(a[pivot][k])) pivot = i;
        }
        if (pivot != k) swap_rows(a, k, pivot);
        for (int i = k + 1; i < N; i++) {
            double factor = a[i][k] / a[k][k];
            a[i][k] = factor;
            for (int j = k + 1; j < N; j++) a[i][j] -= factor * a[k][j];
        }
    }
}

static void solve(double a[N][N], const double *b, double *x) {
    for (int i = 0; i < N; i++) {
        double sum = b[order[i]];
        for (int j = 0; j < i; j++) sum -= a[i][j] * x[j];
        x[i] = sum;
    }
    for (int i = N - 1; i >= 0; i--) {
        double sum = x[i];
        for (int j = i + 1; j < N; j++) sum -= a[i][j] * x[j];
        x[i] = sum / a[i][i];
    }
}

int main(void) {
    double b[N], x[N];
    double total = 0.0;
    for (int round = 0; round < 160; round++) {
        for (int i = 0; i < N; i++) {
            for (int j = 0; j < N; j++) matrix[i][j] = next_random() / 8388608.0 - 1.0;
        }
        decompose(matrix);
        for (int side = 0; side < 8; side++) {
            for (int i = 0; i < N; i++) b[i] = next_random() % 100;
            solve(matrix, b, x);
            for (int i = 0; i < N; i++) total += fabs(x[i]);
        }
        if (round % 40 == 39) printf("%ld\n", (long)(total * 1000.0));
    }
    return 0;
}
