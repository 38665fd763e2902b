/* Times chains of instructions against a chain of additions, with nothing of Exegete's, and prints
 * cycles for each link. */
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

enum { COPIES = 50, PASSES = 200, TRIALS = 4001 };

#define CHAIN(name, link)                                                                          \
  static double name(void) {                                                                       \
    unsigned long long start = __rdtsc();                                                          \
    __asm__ volatile("lfence; mov %1, %%esi; mov $1, %%eax; mov $1, %%edx; mov $1, %%ecx\n"        \
                     "1: .rept %c0\n" link "\n.endr\n dec %%esi; jnz 1b; lfence"                   \
                     :                                                                             \
                     : "i"(COPIES), "i"(PASSES)                                                    \
                     : "rax", "rcx", "rdx", "rsi", "xmm0", "xmm1", "xmm2", "cc");                  \
    return (double)(__rdtsc() - start);                                                            \
  }

CHAIN(additions, "add %%rcx, %%rax")
CHAIN(moves, "imul %%rax, %%rax; mov %%rax, %%rdx; imul %%rdx, %%rdx; mov %%rdx, %%rax")
CHAIN(products, "imul %%rax, %%rax; imul %%rax, %%rax")
CHAIN(vector_moves, "vpmullw %%xmm0, %%xmm0, %%xmm0; vmovdqa %%xmm0, %%xmm1; vpmullw %%xmm1, "
                    "%%xmm1, %%xmm1; vmovdqa %%xmm1, %%xmm0")
CHAIN(vector_products, "vpmullw %%xmm0, %%xmm0, %%xmm0; vpmullw %%xmm0, %%xmm0, %%xmm0")
CHAIN(rotation, "ror $1, %%rax; cmovo %%rcx, %%rax")
CHAIN(carry_rotation, "rcr $1, %%rax; cmovo %%rcx, %%rax")
CHAIN(flags_to_ah, "lahf; test %%rax, %%rax")
CHAIN(string_mask, "vpcmpestrm $0, %%xmm1, %%xmm2; vmovd %%xmm0, %%eax")
CHAIN(wide_fma, "vfmadd231pd %%zmm0, %%zmm0, %%zmm0")
CHAIN(wide_words, "vpmullw %%zmm0, %%zmm0, %%zmm0")
CHAIN(wide_doublewords, "vpmulld %%zmm0, %%zmm0, %%zmm0")

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

/* Each trial has its own additions, so that a change of frequency cancels. */
static void report(const char *text, double (*chain)(void)) {
  static double ratios[TRIALS];
  for (int i = 0; i < TRIALS; i++) {
    _mm256_zeroall();
    double ticks = chain();
    ratios[i] = ticks / additions();
  }
  qsort(ratios, TRIALS, sizeof *ratios, ascending);
  printf("%6.2f  %s\n", ratios[TRIALS / 2], text);
}

int main(void) {
  report("two imul", products);
  report("two imul, each with a mov", moves);
  report("two vpmullw xmm", vector_products);
  report("two vpmullw xmm, each with a vmovdqa", vector_moves);
  report("ror by 1, and cmovo", rotation);
  report("rcr by 1, and cmovo", carry_rotation);
  report("lahf, and test of rax", flags_to_ah);
  report("vpcmpestrm, and vmovd to its length", string_mask);
  if (!__builtin_cpu_supports("avx512bw"))
    return 0;
  report("vfmadd231pd zmm", wide_fma);
  report("vpmullw zmm", wide_words);
  report("vpmulld zmm", wide_doublewords);
}
