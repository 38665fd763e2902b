// Prints the cycles that an independent 64-bit ADD takes, without any of Exegete's code.
// A chain of IMULs, at three cycles each, is the clock.
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

enum { ROUNDS = 20000, TRIPS = 200 };

static double now(void) {
  _mm_lfence();
  unsigned long long ticks = __rdtsc();
  _mm_lfence();
  return (double)ticks;
}

static double ticks_per_cycle(void) {
  long value = 3;
  double start = now();
  for (int i = 0; i < TRIPS; i++)
    __asm__ volatile(".rept 16; imul %0, %0; .endr" : "+r"(value));
  return (now() - start) / (TRIPS * 16 * 3);
}

// Recent Intel cores fold known constants away, so the addend comes from the clock.
static double ticks_per_addition(void) {
  double start = now();
  for (int i = 0; i < TRIPS; i++)
    __asm__ volatile(".rept 24; .irp sum, rcx, rdx, rsi, rdi, r8, r9, r10, r11; add %0, %%\\sum; .endr; .endr"
                     :
                     : "a"((long)start)
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
  return (now() - start) / (TRIPS * 24 * 8);
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
  static double cycles[ROUNDS];
  for (int i = 0; i < ROUNDS; i++) {
    double before = ticks_per_cycle(), addition = ticks_per_addition(), after = ticks_per_cycle();
    cycles[i] = addition / (before < after ? before : after);
  }
  // A disturbed chain makes a round too low, which the median is safe from.
  qsort(cycles, ROUNDS, sizeof *cycles, ascending);
  printf("%f\n", cycles[ROUNDS / 2]);
}
