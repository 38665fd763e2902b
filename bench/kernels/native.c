/* Times one kernel of a shared library on data in the first-level cache, and prints its cycles for each element. Prints nothing
   if the core is not quiet for long enough.
   native LIBRARY KERNEL double|float|byte|word|index BYTES_PER_ELEMENT NOPS_PER_CYCLE
   Without arguments it prints the last of those: the rate of its own NOPs on a quiet core, which may be short of the core's width. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <x86intrin.h>

enum { ROUNDS = 61, TRIPS = 400, LINKS = 1500, MOST_CALLS = 512, LOOKS = 200000 };
/* A shorter call covers from SHORTEST bytes on, in up to LENGTHS steps, and a longer one EXTRA more. */
enum { SHORTEST = 2048, STEP = 256, LENGTHS = 8, EXTRA = 4096 };
/* The clock of a Zen core moves in steps of over 30 cycles, and a vector loop needs only 64 for EXTRA bytes. */
enum { SIGNAL_TICKS = 20000 };

typedef void Kernel(void *, const void *, const void *, size_t);
static _Alignas(4096) unsigned char memory[3][3 * 4096];
static Kernel *kernel;
static size_t element;

/* A kernel that reads one array alone can have longer calls in the same cache. Eight trips of a wide loop show only how it starts. */
static size_t stretch = 1;

/* Loads run ahead of stores within a page, so that none is taken for a load of what has just been stored. */
static void *array(int number) { return memory[number] + 320 * number; }

static uint64_t now(void) {
  _mm_lfence();
  uint64_t ticks = __rdtsc();
  _mm_lfence();
  return ticks;
}

static double calls(const size_t *counts, int how_many, size_t more) {
  uint64_t start = now();
  for (int each = 0; each < how_many; each++) {
    kernel(array(0), array(1), array(2), counts[each] + more);
    _mm_lfence();
  }
  return now() - start;
}

/* A predictor may learn where a shorter call ends and not where a longer does. At random lengths it learns neither. */
static double extra_ticks(int how_many) {
  size_t counts[MOST_CALLS];
  for (int each = 0; each < how_many; each++)
    counts[each] = stretch * (SHORTEST + STEP * (rand() % LENGTHS)) / element;
  return calls(counts, how_many, stretch * EXTRA / element) - calls(counts, how_many, 0);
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

static double ticks_per_cycle(void) { return (chain(2 * LINKS) - chain(LINKS)) / (6 * LINKS); }

/* The core is watched for about two seconds, and has to be quiet for a fiftieth of them. */
static double full_rate(void) {
  static double rates[LOOKS];
  for (int look = 0; look < LOOKS; look++)
    rates[look] = 48 * TRIPS / nops(TRIPS) * ticks_per_cycle();
  qsort(rates, LOOKS, sizeof(double), rising);
  return rates[LOOKS - LOOKS / 50];
}

static void fill(int number, const char *kind) {
  void *own = array(number);
  for (size_t at = 0; at < (sizeof memory[0] - 1024) / 4; at++) {
    if (!strcmp(kind, "index") && number == 1)
      ((uint32_t *)own)[at] = (at * 77 + 13) % 256;
    else if (!strcmp(kind, "double") || !strcmp(kind, "index"))
      ((double *)own)[at / 2] = 1.00000000026;
    else if (!strcmp(kind, "float"))
      ((float *)own)[at] = 1.0000001f;
    else
      ((uint32_t *)own)[at] = !strcmp(kind, "byte") ? (uint32_t)(at * 2654435761u) : 5;
  }
}

int main(int count, char **arguments) {
  if (count == 1) {
    printf("%.3f\n", full_rate());
    return 0;
  }
  kernel = (Kernel *)dlsym(dlopen(arguments[1], RTLD_NOW), arguments[2]);
  element = atoi(arguments[4]);
  if (!strcmp(arguments[3], "lone-word"))
    stretch = 3;
  for (int number = 0; number < 3; number++)
    fill(number, arguments[3]);

  /* A core throttles dense code for its first few milliseconds. */
  double call = SIGNAL_TICKS;
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 200;) {
    size_t none[8] = {0};
    double ticks = calls(none, 8, stretch * EXTRA / element) / 8;
    call = ticks < call ? ticks : call;
  }
  int how_many = SIGNAL_TICKS / call < MOST_CALLS ? SIGNAL_TICKS / call : MOST_CALLS;

  double cycles[ROUNDS];
  for (int round = 0, tries = 1; round < ROUNDS; tries++) {
    double before = nops(TRIPS);
    double ticks = extra_ticks(how_many);
    double after = nops(TRIPS);
    double cycle = ticks_per_cycle();
    double rate = 48 * TRIPS * cycle / (before > after ? before : after) / atof(arguments[5]);
    cycles[round] = ticks / cycle / how_many / (stretch * EXTRA / element);
    round += rate > 0.93 && rate < 1.03;
    if (tries % 256 == 0 && clock() > CLOCKS_PER_SEC / 2)
      return 0;
  }
  qsort(cycles, ROUNDS, sizeof(double), rising);
  printf("%.5f\n", cycles[ROUNDS / 2]);
}
