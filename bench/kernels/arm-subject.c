/* For AArch64. "known FILE" runs loops and writes what each did; "vectors STOP" checks its registers until that file exists. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define EACH _Pragma("clang loop unroll(disable) vectorize(disable)") for

static volatile long thirteen = 13, sink;
static __thread long own;
static long shared;
static const char *volatile text = "a string for the C library to measure";
static uint32_t cells[1 << 14];

APART long leaf(long x, long trips) {
  EACH(long trip = 0; trip < trips; trip++) __asm__ volatile(".rept 7; mul %0, %0, %0; .endr" : "+r"(x));
  return x;
}

/* Its return address is signed, and its loop is found only through a leaf's link register. */
APART void nest(long count) {
  EACH(long row = 0; row < count; row++) sink = leaf(row, thirteen);
}

/* Through the linker's stub and a pointer, with the thread's own data and a reservation. */
APART void calls(long count) {
  EACH(long turn = 0; turn < count; turn++) {
    own += strlen(text);
    __atomic_fetch_add(&shared, own, __ATOMIC_SEQ_CST);
  }
}

/* Its progress is in the last lane of a vector, so a copy that lost that goes astray. */
APART void lanes(long count) {
  __asm__ volatile("ptrue p0.s; mov z0.s, #0\n"
                   "1: add z0.s, z0.s, #1; lastb w9, p0, z0.s; and x10, x9, #8191\n"
                   "ld1w z1.s, p0/z, [%1, x10, lsl 2]; add z1.s, z1.s, z0.s; st1w z1.s, p0, [%1, x10, lsl 2]\n"
                   ".rept 24; add x10, x10, x9; .endr; cmp x9, %0; b.lo 1b"
                   :
                   : "r"(count), "r"(cells)
                   : "x9", "x10", "v0", "v1", "p0", "cc", "memory");
}

/* X0 holds the kernel's code for a call to restart, and X7 is what ptrace marks its stops in. */
APART static int vectors_last(void) {
  long wrong;
  __asm__ volatile("ptrue p3.d; mov z5.d, #0; mov x0, #-512; mov x7, #77; mov x9, #0x40000; mov x10, x9; cmp x9, x10\n"
                   "1: add z5.d, z5.d, #1; sub x9, x9, #1; cbnz x9, 1b\n"
                   "cset %0, ne; lastb x9, p3, z5.d; eor x9, x9, x10; orr %0, %0, x9\n"
                   "cntp x9, p3, p3.d; decd x9; orr %0, %0, x9\n"
                   "add x0, x0, #512; sub x7, x7, #77; orr %0, %0, x0; orr %0, %0, x7"
                   : "=&r"(wrong)
                   :
                   : "x0", "x7", "x9", "x10", "v5", "p3", "cc");
  return !wrong;
}

static void on_alarm(int signal) {}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
  if (!strcmp(arguments[1], "vectors")) {
    signal(SIGVTALRM, on_alarm);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 1000}, {0, 1000}}, 0);
    while (access(arguments[2], F_OK))
      if (!vectors_last()) return 1;
    return 7;
  }
  struct {
    const char *name;
    void (*run)(long);
    long iterations;
    double seconds;
  } loops[] = {{"lanes", lanes, 8000000}, {"nest", nest, 3000000}, {"calls", calls, 6000000}};
  for (int i = 0; i < 3; i++) {
    double before = seconds();
    /* On a machine with one CPU, the pauses let the profiler read a loop's code, and finish with the loop before. */
    loops[i].run(loops[i].iterations / 10);
    sleep(4);
    loops[i].run(loops[i].iterations - loops[i].iterations / 10);
    loops[i].seconds = seconds() - before;
  }
  FILE *truth = fopen(arguments[2], "w");
  for (int i = 0; i < 3; i++) fprintf(truth, "%s %ld %.2f\n", loops[i].name, loops[i].iterations, 100 * loops[i].seconds / seconds());
  return 7;
}
