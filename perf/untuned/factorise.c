// Prime factors of 32-bit numbers, by the Miller-Rabin test and Pollard's rho.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static const uint64_t WITNESSES[3] = {2, 7, 61};
static const uint64_t SMALL_PRIMES[18] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61};

static int factor_count;
static uint64_t factor_sum;
static uint32_t seed = 1919;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static uint64_t gcd(uint64_t a, uint64_t b) { return b == 0 ? a : gcd(b, a % b); }

static uint64_t power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    uint64_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1) result = result * base % modulus;
        base = base * base % modulus;
    }
    return result;
}

// `n` has no small factor.
static bool is_prime(uint64_t n) {
    uint64_t odd = n - 1;
    int twos = 0;
    for (; odd % 2 == 0; odd /= 2) twos++;
    for (int i = 0; i < 3; i++) {
        uint64_t x = power(WITNESSES[i], odd, n);
        if (x == 1) continue;
        for (int squarings = 1; squarings < twos && x != n - 1; squarings++) x = x * x % n;
        if (x != n - 1) return false;
    }
    return true;
}

static uint64_t find_divisor(uint64_t n) {
    for (uint64_t offset = 1;; offset++) {
        uint64_t slow = 2, fast = 2, divisor = 1;
        while (divisor == 1) {
            slow = (slow * slow + offset) % n;
            fast = (fast * fast + offset) % n;
            fast = (fast * fast + offset) % n;
            divisor = gcd(slow > fast ? slow - fast : fast - slow, n);
        }
        if (divisor != n) return divisor;
    }
}

static void record(uint64_t prime) {
    factor_count++;
    factor_sum += prime;
}

static void split(uint64_t n) {
    if (is_prime(n)) {
        record(n);
        return;
    }
    uint64_t divisor = find_divisor(n);
    split(divisor);
    split(n / divisor);
}

int main(void) {
    for (int round = 0; round < 70000; round++) {
        uint64_t n = (uint64_t)next_random() * 255 + round % 255 + 1;
        for (int i = 0; i < 18; i++) {
            while (n % SMALL_PRIMES[i] == 0) {
                record(SMALL_PRIMES[i]);
                n /= SMALL_PRIMES[i];
            }
        }
        if (n > 1) split(n);
    }
    printf("%d\n%lu\n", factor_count, factor_sum);
    return 0;
}
