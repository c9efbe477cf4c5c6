/* The largest singular value of a matrix, by power iteration. The argument is its size. */
#include "guest.h"

enum { LARGEST = 2000 };
static double u[LARGEST], v[LARGEST], between[LARGEST];

static double element(int i, int j) { return 1.0 / ((i + j) * (i + j + 1) / 2 + i + 1); }

static void times(int size, const double *from, double *to, int transposed) {
  for (int i = 0; i < size; i++) {
    to[i] = 0;
    for (int j = 0; j < size; j++) to[i] += from[j] * (transposed ? element(j, i) : element(i, j));
  }
}

int main(int argc, char **argv) {
  int size = argument(argc, argv, 100) % LARGEST;
  double uv = 0, vv = 0;
  for (int i = 0; i < size; i++) u[i] = 1;
  for (int round = 0; round < 10; round++) {
    times(size, u, between, 0), times(size, between, v, 1);
    times(size, v, between, 0), times(size, between, u, 1);
  }
  for (int i = 0; i < size; i++) uv += u[i] * v[i], vv += v[i] * v[i];
  report("norm", sqrt(uv / vv));
  return 0;
}
