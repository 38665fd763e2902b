/* Loops whose work is known, for any way that a compiler unrolls or vectorises them. Each has one access an element to x. */
#include <stddef.h>

struct triple { int a, b, c; };
struct vector { int *x; size_t size; };

void may_overlap(float *y, const float *x, int n) {
  for (int i = 0; i < n; i++) y[i] = x[i] * 3;
}

int of_structs(const struct triple *x, unsigned n) {
  int s = 0;
  for (unsigned i = 0; i < n; i++) s += x[i].a;
  return s;
}

int in_a_struct(const struct vector *v) {
  int s = 0;
  for (size_t i = 0; i < v->size; i++) s += v->x[i];
  return s;
}

int downwards(const int *x, long n) {
  int s = 0;
  while (n-- > 0) s ^= x[n];
  return s;
}

int in_a_range(const int *x, long from, long to) {
  int s = 0;
  for (long i = from; i < to; i++) s += x[i];
  return s;
}

int constant(const int *x) {
  int s = 0;
  for (int i = 0; i < 4096; i++) s += x[i];
  return s;
}

int twice(const int *x, size_t n) {
  int s = 0, t = 0;
  for (size_t i = 0; i < n; i++) s += x[i];
  for (size_t i = 0; i < n; i++) t += x[i] ^ s;
  return t;
}

int by_rows(const int *x, size_t n, size_t m) {
  int s = 0;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) s += x[i * m + j];
  return s;
}

int by_columns(const int *x, size_t n, size_t m) {
  int s = 0;
  for (size_t j = 0; j < m; j++)
    for (size_t i = 0; i < n; i++) s += x[i * m + j];
  return s;
}

int by_rows_of_ints(const int *x, int n, int m) {
  int s = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) s += x[i * m + j];
  return s;
}
