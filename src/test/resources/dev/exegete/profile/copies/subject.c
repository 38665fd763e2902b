/* subject PART STOP REPORT: repeats a part until the file STOP exists, and writes to REPORT whatever it saw that it would not see alone. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline, noclone))
enum { NOISE = 1 << 20, TABLE = 1 << 24, CHUNK = 4096 };

static FILE *report;
static uint8_t noise[NOISE];
static uint64_t *table;
static volatile uint64_t kept[1024], sink, *shared;
static volatile sig_atomic_t child_signals, alarms;
static uint64_t position;
static int patience;
static volatile long thirteen = 13;

static void check(int holds, const char *what) {
  if (!holds) fprintf(report, "%s\n", what);
}

/* Seven products in a chain, for each of 13 trips. */
APART uint64_t nest(uint64_t x, long rows, long trips) {
  for (long row = 0; row < rows; row++)
    for (long trip = 0; trip < trips; trip++) __asm__ volatile(".rept 7; imul %0, %0; .endr" : "+r"(x));
  return x;
}

APART uint64_t filter(uint64_t from, uint64_t to) {
  uint64_t count = 0;
  for (uint64_t i = from; i != to; i++)
    if (noise[i % NOISE] < 128) kept[count++ % 1024] = i;
  return count;
}

APART uint64_t lookup(uint64_t from, uint64_t to) {
  uint64_t sum = 0;
  for (uint64_t i = from; i != to; i++) sum += table[(i * 0x9e3779b97f4a7c15 >> 32) % TABLE];
  return sum;
}

APART uint64_t digest(const uint8_t *bytes, long count, uint64_t hash) {
  for (long i = 0; i < count; i++) hash = (hash ^ bytes[i]) * 0x100000001b3;
  return hash;
}

/* Its state comes again every few microseconds, so that no sample tells how far it has got. */
APART void circle(void) {
  for (shared = &position; ++*shared % 20000;) sink = nest(3, 8, thirteen);
}

static void nests(void) { sink = nest(3, 400000, thirteen); }
static void filters(void) { sink = filter(position, position + 8 * NOISE), position += 8 * NOISE; }
static void lookups(void) { sink = lookup(position, position + 2 * NOISE), position += 2 * NOISE; }

static int input, output;
static uint64_t written;

/* A read and a write every few microseconds. */
static void copies(void) {
  uint8_t chunk[CHUNK];
  lseek(input, 0, SEEK_SET);
  long total = 0;
  for (long count; (count = read(input, chunk, CHUNK)) > 0; total += count) {
    sink = digest(chunk, count, sink);
    if (total % NOISE == 0) written += write(output, "x", 1);
  }
  struct stat file;
  fstat(output, &file);
  check(total == 16 * NOISE, "a read was lost");
  check(file.st_size == written, "a write was made twice");
}

static void shares(void) {
  for (int turn = 0; turn < 100; turn++) {
    sink = nest(turn, 4000, thirteen);
    check(++*shared == ++position, "shared memory was changed");
  }
}

static void shares_seldom(void) { nests(), ++*shared; }

APART static void faults(void) {
  volatile char *fresh = mmap(0, 16L * TABLE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void *)fresh, 16L * TABLE, MADV_NOHUGEPAGE);
  for (long at = 0; at < 16L * TABLE; at += CHUNK) fresh[at] = 1;
  munmap((void *)fresh, 16L * TABLE);
}

static void on_child(int signal) { child_signals++; }
static void on_alarm(int signal) { alarms++; }

/* Registers, flags and vectors last through each stop, and nothing of a copy shows. */
static void watches(void) {
  int ends[2];
  check(!pipe(ends), "no pipe");
  double real = 0;
  uint64_t whole = 0, steps = 20000000 + position++;
  for (uint64_t i = 0; i < steps; i++) {
    real += 1, whole += i;
    __asm__ volatile("" : "+x"(real), "+r"(whole));
  }
  check(real == steps && whole == steps * (steps - 1) / 2, "a register was changed");
  close(ends[1]);
  struct pollfd end = {ends[0], POLLIN};
  check(poll(&end, 1, patience) == 1, "a pipe was kept open");
  close(ends[0]);
  check(waitpid(-1, 0, WNOHANG | __WALL) == -1 && errno == ECHILD, "a child was seen");
  check(!child_signals, "a child's signal came");
}

static void confine(void) {
  struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_clone, 0, 1),
                                BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {4, rules};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  check(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "no filter");
}

static const char *stop;

static void *repeat(void *part) {
  while (access(stop, F_OK)) ((void (*)(void))part)();
  return 0;
}

int main(int count, char **arguments) {
  const char *part = arguments[1];
  stop = arguments[2];
  for (int i = 0; i < NOISE; i++) noise[i] = random();
  if (!strncmp(part, "share", 5)) shared = mmap(0, CHUNK, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  /* Tests take the report for a sign that the start-up is over. */
  report = fopen(arguments[3], "w");
  alarm(240);
  signal(SIGCHLD, on_child);
  if (!strcmp(part, "nest")) repeat(nests);
  if (!strcmp(part, "fault")) repeat(faults);
  if (!strcmp(part, "circle")) repeat(circle);
  if (!strcmp(part, "filter")) repeat(filters);
  if (!strcmp(part, "watch")) repeat(watches);
  /* A fork that has lost its tracer has the files for the moment that it takes to exit. */
  if (!strcmp(part, "abandoned")) patience = 10000, repeat(watches);
  if (!strcmp(part, "confined")) confine(), repeat(nests);
  if (!strcmp(part, "adopting")) prctl(PR_SET_CHILD_SUBREAPER, 1), repeat(watches);
  if (!strcmp(part, "lookup")) table = memset(malloc(8L * TABLE), 1, 8L * TABLE), repeat(lookups);
  if (!strcmp(part, "share")) repeat(shares);
  if (!strcmp(part, "share-seldom")) repeat(shares_seldom);
  if (!strcmp(part, "signalled")) {
    signal(SIGVTALRM, on_alarm);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 1000}, {0, 1000}}, 0);
    repeat(watches);
  }
  if (!strcmp(part, "thread")) {
    pthread_t thread;
    pthread_create(&thread, 0, repeat, watches);
    pthread_join(thread, 0);
  }
  if (!strncmp(part, "copy", 4)) {
    char name[4200];
    sprintf(name, "%s.in", stop), input = open(name, O_RDWR | O_CREAT, 0600);
    if (!strcmp(part, "copy-nameless")) unlink(name);
    sprintf(name, "%s.out", stop), output = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (int i = 0; i < 16; i++) check(write(input, noise, NOISE) == NOISE, "no input");
    repeat(copies);
  }
  fputs("done\n", report);
  return 7;
}
