/* Times chains and independent copies of instructions against a chain of multiplications, with
 * nothing of Exegete's, and prints cycles for each link or copy. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <x86intrin.h>

enum { COPIES = 24, PASSES = 200, TRIALS = 201 };

static char memory[4096] __attribute__((aligned(4096)));

#define CHAIN(name, link)                                                                          \
  static double name(void) {                                                                       \
    unsigned long long start = __rdtsc();                                                          \
    __asm__ volatile("lfence; mov %1, %%esi; mov $1, %%eax; mov $1, %%edx; mov $1, %%ecx\n"        \
                     "1: .rept %c0\n" link "\n.endr\n dec %%esi; jnz 1b; lfence"                   \
                     :                                                                             \
                     : "i"(COPIES), "i"(PASSES), "D"(memory)                                       \
                     : "rax", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "xmm0", "xmm1",       \
                       "xmm2", "cc", "memory");                                                    \
    return (double)(__rdtsc() - start);                                                            \
  }

CHAIN(nops, ".rept 8\n .byte 0x0f, 0x1f, 0x44, 0, 0\n .endr")
CHAIN(moves, "imul %%rax, %%rax; mov %%rax, %%rdx; imul %%rdx, %%rdx; mov %%rdx, %%rax")
CHAIN(products, "imul %%rax, %%rax; imul %%rax, %%rax")
CHAIN(vector_moves, "vpmullw %%xmm0, %%xmm0, %%xmm0; vmovdqa %%xmm0, %%xmm1; vpmullw %%xmm1, "
                    "%%xmm1, %%xmm1; vmovdqa %%xmm1, %%xmm0")
CHAIN(vector_products, "vpmullw %%xmm0, %%xmm0, %%xmm0; vpmullw %%xmm0, %%xmm0, %%xmm0")
CHAIN(rotation, "ror $1, %%rax; cmovo %%rcx, %%rax")
CHAIN(carry_rotation, "rcr $1, %%rax; cmovo %%rcx, %%rax")
CHAIN(flags_to_ah, "lahf; test %%rax, %%rax")
CHAIN(string_mask, "vpcmpestrm $0, %%xmm1, %%xmm2; vmovd %%xmm0, %%eax")
CHAIN(conversion, "vcvtdq2pd %%xmm0, %%xmm0")
CHAIN(long_conversion, "vcvtdq2pd %%xmm0, %%ymm0")
CHAIN(pair_sum, "vhaddpd %%xmm0, %%xmm0, %%xmm0")
CHAIN(dot_product, "vdpps $1, %%xmm0, %%xmm0, %%xmm0")
CHAIN(cipher, "vaesenclast %%xmm1, %%xmm0, %%xmm0")
CHAIN(loaded_cipher, "vmovdqa (%%rdi), %%xmm1; vaesenclast %%xmm1, %%xmm0, %%xmm0")
CHAIN(increments, ".irp at, 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44\n incl \\at(%%rdi)\n .endr")
CHAIN(exchanges, "xchg %%r8, %%r9; xchg %%r10, %%r11; xchg %%rcx, %%rdx")
CHAIN(wide_sums, "vaddps %%zmm0, %%zmm0, %%zmm1")
CHAIN(wide_loads, "vmovaps (%%rdi), %%zmm1")
CHAIN(wide_fma, "vfmadd231pd %%zmm0, %%zmm0, %%zmm0")
CHAIN(wide_words, "vpmullw %%zmm0, %%zmm0, %%zmm0")
CHAIN(wide_doublewords, "vpmulld %%zmm0, %%zmm0, %%zmm0")

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

/* NOPs for each cycle. A sibling thread lowers this, and hardly slows the multiplications. */
static double width(void) { return 8 * products() / 6 / nops(); }

static double full_width;

/* The median of trials on a core that ran at its full width before and after. */
static void report(const char *text, double (*chain)(void), int copies) {
  static double ratios[TRIALS];
  int kept = 0;
  for (time_t end = time(0) + 60; kept < TRIALS && time(0) < end;) {
    _mm256_zeroall();
    for (int i = 0; i < 50; i++)
      chain();
    for (int i = 0; i < 10 && kept < TRIALS; i++) {
      double before = width(), cycles = 6 * chain() / products();
      if (before > 0.93 * full_width && width() > 0.93 * full_width)
        ratios[kept++] = cycles / copies;
    }
  }
  qsort(ratios, kept, sizeof *ratios, ascending);
  if (kept == TRIALS)
    printf("%6.2f  %s\n", ratios[TRIALS / 2], text);
  else
    printf("  busy  %s\n", text);
}

int main(int count, char **arguments) {
  full_width = count > 1 ? atof(arguments[1]) : 0;
  report("two imul", products, 1);
  report("two imul, each with a mov", moves, 1);
  report("two vpmullw xmm", vector_products, 1);
  report("two vpmullw xmm, each with a vmovdqa", vector_moves, 1);
  report("ror by 1, and cmovo", rotation, 1);
  report("rcr by 1, and cmovo", carry_rotation, 1);
  report("lahf, and test of rax", flags_to_ah, 1);
  report("vpcmpestrm, and vmovd to its length", string_mask, 1);
  report("vcvtdq2pd xmm", conversion, 1);
  report("vcvtdq2pd ymm", long_conversion, 1);
  report("vhaddpd", pair_sum, 1);
  report("vdpps", dot_product, 1);
  report("vaesenclast, with a key that vzeroall left", cipher, 1);
  report("vaesenclast, with a loaded key", loaded_cipher, 1);
  report("independent inc of memory", increments, 12);
  report("independent xchg", exchanges, 3);
  if (!__builtin_cpu_supports("avx512bw"))
    return 0;
  report("vfmadd231pd zmm", wide_fma, 1);
  report("vpmullw zmm", wide_words, 1);
  report("vpmulld zmm", wide_doublewords, 1);
  report("independent vaddps zmm", wide_sums, 1);
  report("independent loads of a zmm", wide_loads, 1);
}
