/* Two builds for the tests of the gate: without LATER, and with it. */
#include <math.h>
#include <stddef.h>

#ifdef LATER
#define EITHER(earlier, later) later
/* Moves all that follows by whole lines, and its constant with it. */
__attribute__((aligned(64))) double is_new(const double *x, size_t n) {
  double s = 0;
  for (size_t i = 0; i < n; i++) s += x[i] * 0.37;
  return s;
}
#else
#define EITHER(earlier, later) earlier
#endif

#define KERNEL __attribute__((aligned(64)))

typedef EITHER(float, double) number;
struct cell { unsigned weight; EITHER(, unsigned spare[15];) };
struct link { long key; EITHER(, long spare;) };

KERNEL void calls_out(double *restrict y, const double *restrict x, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = EITHER(x[i] + 2, exp(x[i]));
}

KERNEL void calls_another(double *restrict y, const double *restrict x, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = EITHER(cbrt, tgamma)(x[i]);
}

KERNEL void widens(number *restrict y, const number *restrict x, size_t n) {
  for (size_t i = 0; i < n; i++) y[i] = 3 / x[i];
}

KERNEL long passes_twice(const long *x, size_t n) {
  long s = 0;
  for (size_t i = 0; i < n; i++) s = 3 * s + x[i];
  EITHER(, for (size_t i = 0; i < n; i++) s = 5 * s ^ x[i];)
  return s;
}

KERNEL unsigned grows(const struct cell *cells, size_t n) {
  unsigned s = 0;
  for (size_t i = 0; i < n; i++) s = 3 * s + cells[i].weight;
  return s;
}

KERNEL long by_columns(const long *x, size_t rows, size_t columns) {
  long s = 0;
  for (size_t a = 0; a < EITHER(rows, columns); a++)
    for (size_t b = 0; b < EITHER(columns, rows); b++) s = 3 * s + x[EITHER(a * columns + b, b * columns + a)];
  return s;
}

void tidy(long *row, size_t columns);

KERNEL void calls_for_each_row(long *x, size_t rows, size_t columns) {
  for (size_t a = 0; a < rows; a++) {
    for (size_t b = 0; b < columns; b++) x[a * columns + b] *= 3;
    EITHER(, tidy(x + a * columns, columns);)
  }
}

KERNEL long goes_further(const long *x) {
  long s = 0;
  for (size_t i = 0; i < EITHER(100, 120); i++) s = 3 * s + x[i];
  return s;
}

KERNEL long between_pointers(const struct link *from, const struct link *to) {
  long s = 0;
  for (; from != to; from++) s = 3 * s + from->key;
  return s;
}

KERNEL long to_a_sentinel(const struct link *at) {
  long s = 0;
  for (; at->key; at++) s = 3 * s + at->key;
  return s;
}

KERNEL double in_one_mode(const double *x, size_t n, int mode) {
  double s = 1;
  if (mode)
    for (size_t i = 0; i < n; i++) s *= x[i];
  else
    for (size_t i = 0; i < n; i++) s = EITHER(s + x[i], s / x[i]);
  return s;
}

static __attribute__((noinline)) double step(double s, double x) { return EITHER(s * x, s / x); }

KERNEL double through_a_callee(const double *x, size_t n) {
  double s = 1;
  for (size_t i = 0; i < n; i++) s = step(s, x[i]);
  return s;
}

#ifndef LATER
KERNEL long is_gone(const long *x, size_t n) {
  long s = 0;
  for (size_t i = 0; i < n; i++) s = 9 * s - x[i];
  return s;
}
#endif

KERNEL long stays(const long *x, size_t n) {
  long s = 7;
  for (size_t i = 0; i < n; i++) s = (s ^ x[i]) * 31;
  return s;
}

KERNEL void stays_with_a_call(double *x, size_t n) {
  for (size_t i = 0; i < n; i++) x[i] = sin(x[i]) * 1.25;
}
