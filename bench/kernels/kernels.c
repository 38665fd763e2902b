/* Loops of many kinds. Each takes three arrays of 8-byte-aligned data and a count; native.c times them. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define KERNEL(name, result, A, B, C) \
  __attribute__((noinline, aligned(64))) result name(A *restrict a, const B *restrict b, const C *restrict c, size_t n)
#define EACH for (size_t i = 0; i < n; i++)

/* Reductions */
KERNEL(sum_doubles, double, double, double, double) { double s = 0; EACH s += b[i]; return s; }
KERNEL(dot_floats, float, float, float, float) { float s = 0; EACH s += b[i] * c[i]; return s; }
KERNEL(product, double, double, double, double) { double s = 1; EACH s *= b[i]; return s; }
KERNEL(sum_words, uint64_t, uint64_t, uint64_t, uint64_t) { uint64_t s = 0; EACH s += b[i]; return s; }
KERNEL(largest, int32_t, int32_t, int32_t, int32_t) { int32_t m = 0; EACH m = b[i] > m ? b[i] : m; return m; }
KERNEL(norm, double, double, double, double) { double s = 0; EACH s += (b[i] - c[i]) * (b[i] - c[i]); return s; }
KERNEL(count_bits, uint64_t, uint64_t, uint64_t, uint64_t) { uint64_t s = 0; EACH s += __builtin_popcountll(b[i]); return s; }

/* Maps and stencils */
KERNEL(triad, void, double, double, double) { EACH a[i] = b[i] + 3.5 * c[i]; }
KERNEL(scale, void, float, float, float) { EACH a[i] = b[i] * 1.5f; }
KERNEL(add_words, void, uint32_t, uint32_t, uint32_t) { EACH a[i] = b[i] + c[i]; }
KERNEL(three_point, void, double, double, double) { EACH a[i] = (b[i] + b[i + 1] + b[i + 2]) * 0.25; }
KERNEL(five_point, void, float, float, float) { EACH a[i] = b[i] + 4 * b[i + 1] + 6 * b[i + 2] + 4 * b[i + 3] + b[i + 4]; }
KERNEL(quotients, void, double, double, double) { EACH a[i] = b[i] / c[i]; }
KERNEL(roots, void, float, float, float) { EACH a[i] = sqrtf(b[i]); }
KERNEL(polynomial, void, double, double, double) { EACH a[i] = ((b[i] * 0.3 + 0.5) * b[i] + 0.7) * b[i] + 0.9; }

/* Recurrences */
KERNEL(prefix_sums, void, double, double, double) { EACH a[i + 1] = a[i] + b[i]; }
KERNEL(smooth, void, float, float, float) { float y = 1; EACH a[i] = y = 0.75f * y + 0.25f * b[i]; }
KERNEL(horner, double, double, double, double) { double y = 1; EACH y = y * 0.5 + b[i]; return y; }
KERNEL(through_memory, void, volatile double, double, double) { EACH a[i + 1] = a[i] * b[i]; }
KERNEL(congruential, void, uint64_t, uint64_t, uint64_t) { uint64_t x = n; EACH a[i] = x = x * 6364136223846793005u + 1; }
KERNEL(xorshift, void, uint64_t, uint64_t, uint64_t) { uint64_t x = n; EACH { x ^= x << 13; x ^= x >> 7; x ^= x << 17; a[i] = x; } }

/* Searches, none of which finds anything */
KERNEL(find_word, size_t, uint64_t, uint64_t, uint64_t) { EACH if (b[i] * 3 == n + 1000000) return i; return n; }
KERNEL(first_difference, size_t, uint32_t, uint32_t, uint32_t) { EACH if (b[i] != c[i]) return i; return n; }
KERNEL(reaches, size_t, double, double, double) { double s = 0; EACH if ((s += b[i]) > 1e30) return i; return n; }

/* Hashes */
KERNEL(fnv, uint64_t, uint8_t, uint8_t, uint8_t) { uint64_t h = 1; EACH h = (h ^ b[i]) * 0x100000001b3; return h; }
KERNEL(times_33, uint32_t, uint8_t, uint8_t, uint8_t) { uint32_t h = 5381; EACH h = h * 33 + b[i]; return h; }
KERNEL(mix_words, uint64_t, uint64_t, uint64_t, uint64_t) { uint64_t h = 1; EACH { h ^= b[i] * 0x87c37b91114253d5; h = (h << 27 | h >> 37) * 5 + 7; } return h; }
KERNEL(table_crc, uint32_t, uint8_t, uint8_t, uint32_t) { uint32_t h = 1; EACH h = c[(h ^ b[i]) & 255] ^ h >> 8; return h; }

/* Gathers, by indices below 256 */
KERNEL(gather_sum, double, double, uint32_t, double) { double s = 0; EACH s += c[b[i]]; return s; }
KERNEL(gather_copy, void, uint32_t, uint32_t, uint32_t) { EACH a[i] = c[b[i]]; }
KERNEL(chase, uint32_t, uint32_t, uint32_t, uint32_t) { uint32_t at = 0; EACH at = b[at]; return at; }
KERNEL(translate, void, uint8_t, uint8_t, uint8_t) { EACH a[i] = c[b[i]]; }

/* Nests. An element is one iteration of the outer loop. */
#define EACH_ROLLED _Pragma("GCC unroll 1") EACH
#define TRIPS(count) _Pragma("GCC unroll 1") for (int k = 0; k < count; k++)
KERNEL(window_energy, void, double, double, double) { EACH_ROLLED { double s = 0; TRIPS(5) s += b[i + k] * c[k]; a[i] = s; } }
KERNEL(row_distances, void, float, float, float) { EACH_ROLLED { float s = 0; TRIPS(16) s += fabsf(b[16 * i + k] - c[k]); a[i] = s; } }

/* Cold paths, which the data never takes */
#define RARELY(condition) __builtin_expect(condition, 0)
KERNEL(rare_remainder, uint64_t, uint64_t, uint64_t, uint64_t) { uint64_t h = 1; EACH { h = h * 9 ^ b[i]; if (RARELY(!b[i])) h %= n; } return h; }
KERNEL(rare_report, uint32_t, uint32_t, uint32_t, uint32_t) { uint32_t h = 1; EACH { h = h * 1000003 + b[i]; if (RARELY(!b[i])) putchar(h); } return h; }

/* A call within the file */
__attribute__((noinline, aligned(64))) static uint64_t stir(uint64_t h, uint64_t word) { h = (h + word) * 0x9e3779b97f4a7c15; return h ^ h >> 29; }
KERNEL(stir_words, uint64_t, uint64_t, uint64_t, uint64_t) { uint64_t h = 1; EACH h = stir(h, b[i]); return h; }
