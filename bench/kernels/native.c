/* Times one kernel of a shared library on data in the first-level cache, and prints its cycles for each element.
   native LIBRARY KERNEL double|float|byte|word|index BYTES_PER_ELEMENT NOPS_PER_CYCLE */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <x86intrin.h>

enum { ROUNDS = 150, TRIPS = 200, BYTES = 8192, LINKS = 500 };
typedef void Kernel(void *, const void *, const void *, size_t);
static _Alignas(4096) unsigned char data[3][BYTES + 4096];
static double times[4][ROUNDS];

static uint64_t now(void) {
  _mm_lfence();
  uint64_t ticks = __rdtsc();
  _mm_lfence();
  return ticks;
}

static double call(Kernel *kernel, size_t count) {
  /* The first calls warm the core up, and teach its predictors this count. */
  for (int again = 0; again < 4; again++)
    kernel(data[0], data[1], data[2], count);
  uint64_t start = now();
  for (int again = 0; again < 4; again++) {
    kernel(data[0], data[1], data[2], count);
    _mm_lfence();
  }
  return (now() - start) / 4.0;
}

/* A multiplication takes three cycles on every x86-64 core of the last ten years but Atom's. */
static double chain(long links) {
  uint64_t start = now(), value = 1;
  __asm__ volatile("1: imul %0, %0; imul %0, %0; dec %1; jnz 1b" : "+r"(value), "+r"(links));
  return now() - start;
}

/* NOPs run at their full rate only while no other thread shares the core. */
static double nops(long trips) {
  uint64_t start = now();
  __asm__ volatile(".p2align 6; 1: .rept 47; nopl 0(%%rax,%%rax); .endr; dec %0; jnz 1b" : "+r"(trips));
  return now() - start;
}

static int rising(const void *one, const void *other) {
  return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

int main(int, char **arguments) {
  Kernel *kernel = (Kernel *)dlsym(dlopen(arguments[1], RTLD_NOW), arguments[2]);
  const char *kind = arguments[3];
  size_t count = BYTES / 2 / atoi(arguments[4]);
  for (int array = 0; array < 3; array++)
    for (size_t at = 0; at < sizeof data[0] / 4; at++) {
      void *own = data[array];
      if (!strcmp(kind, "index") && array == 1)
        ((uint32_t *)own)[at] = (at * 77 + 13) % 256;
      else if (!strcmp(kind, "double") || !strcmp(kind, "index"))
        ((double *)own)[at / 2] = 1.00000000026;
      else if (!strcmp(kind, "float"))
        ((float *)own)[at] = 1.0000001f;
      else
        ((uint32_t *)own)[at] = !strcmp(kind, "byte") ? (uint32_t)(at * 2654435761u) : 5;
    }

  for (int round = 0; round < ROUNDS;) {
    double before = nops(TRIPS);
    times[0][round] = call(kernel, count);
    times[1][round] = call(kernel, 2 * count);
    double after = nops(TRIPS);
    times[2][round] = chain(LINKS);
    times[3][round] = chain(2 * LINKS);
    double cycle = (times[3][round] - times[2][round]) / (6 * LINKS);
    double rate = 48 * TRIPS * cycle / (before > after ? before : after) / atof(arguments[5]);
    round += rate > 0.93 && rate < 1.01;
    if (clock() > 60 * CLOCKS_PER_SEC)
      return 1;
  }
  /* Another thread on the core only ever slows a round, so each time is taken from among its best. */
  double best[4];
  for (int each = 0; each < 4; each++) {
    qsort(times[each], ROUNDS, sizeof(double), rising);
    best[each] = times[each][ROUNDS / 5];
  }
  printf("%.4f\n", (best[1] - best[0]) / count / ((best[3] - best[2]) / (6 * LINKS)));
}
