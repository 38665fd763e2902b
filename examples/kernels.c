/* Two loops with different limits: cc -O2 -c examples/kernels.c, then exegete loops kernels.o */
#include <stddef.h>

/* Each addition waits for the one before it. */
double dot(const double *a, const double *b, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

/* No division waits for another, but the core has one divider. */
void divide(double *restrict q, const double *a, const double *b, size_t n) {
  for (size_t i = 0; i < n; i++) q[i] = a[i] / b[i];
}
