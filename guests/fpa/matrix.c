/* Products of 64 by 64 matrices, in double. The argument is how many. */
#include "guest.h"

enum { N = 64 };
static double a[N][N], b[N][N], c[N][N];

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = random_unit(), b[i][j] = random_unit() / (N / 2);
  for (int rounds = argument(argc, argv, 1); rounds > 0; rounds--) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        double sum = 0.0;
        for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      }
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) a[i][j] = c[i][j];
  }
  double trace = 0.0;
  for (int i = 0; i < N; i++) trace += a[i][i];
  report("trace", trace);
  return 0;
}
