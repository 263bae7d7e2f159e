// Products of polynomials, by the fast Fourier transform.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 4096 };

typedef struct { double re, im; } Complex;

static Complex roots[N / 2];
static Complex first[N];
static Complex second[N];
static uint32_t seed = 2020;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static Complex add(Complex a, Complex b) { return (Complex){a.re + b.re, a.im + b.im}; }

static Complex subtract(Complex a, Complex b) { return (Complex){a.re - b.re, a.im - b.im}; }

static Complex multiply(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Halves a right angle until it is the Nth part of a turn.
static void find_roots(void) {
    Complex step = {0.0, 1.0};
    for (int parts = 4; parts < N; parts *= 2) {
        double cosine = sqrt((1.0 + step.re) / 2.0);
        step = (Complex){cosine, step.im / (2.0 * cosine)};
    }
    roots[0] = (Complex){1.0, 0.0};
    for (int i = 1; i < N / 2; i++) roots[i] = multiply(roots[i - 1], step);
}

static void transform(Complex *a, int n) {
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n >> 1;
        for (; j & bit; bit >>= 1) j ^= bit;
        j ^= bit;
        if (i < j) {
            Complex kept = a[i];
            a[i] = a[j];
            a[j] = kept;
        }
    }
    for (int half = 1; half < n; half *= 2) {
        int stride = N / (2 * half);
        for (int start = 0; start < n; start += 2 * half) {
            for (int k = 0; k < half; k++) {
                Complex even = a[start + k];
                Complex odd = multiply(a[start + k + half], roots[k * stride]);
                a[start + k] = add(even, odd);
                a[start + k + half] = subtract(even, odd);
            }
        }
    }
}

static void random_polynomial(Complex *a, int n) {
    for (int i = 0; i < n; i++) a[i] = (Complex){i < n / 2 ? next_random() % 100 : 0.0, 0.0};
}

int main(void) {
    find_roots();
    uint64_t hash = 0;
    for (int round = 0; round < 800; round++) {
        random_polynomial(first, N);
        random_polynomial(second, N);
        transform(first, N);
        transform(second, N);
        for (int i = 0; i < N; i++) first[i] = multiply(first[i], second[i]);
        // A second transform undoes the first, but for the order and a factor of N.
        transform(first, N);
        for (int i = 0; i < N; i++) hash = hash * 31 + (long)(first[(N - i) % N].re / N + 0.5);
        if (round % 200 == 199) printf("%lu\n", hash);
    }
    return 0;
}
