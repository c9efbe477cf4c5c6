/* Gaussian elimination with partial pivoting, in float. The argument is the number of systems. */
#include "guest.h"

enum { N = 50 };
static float m[N][N + 1];

static void solve(void) {
  for (int column = 0; column < N; column++) {
    int pivot = column;
    for (int row = column + 1; row < N; row++)
      if (fabs(m[row][column]) > fabs(m[pivot][column])) pivot = row;
    for (int k = column; k <= N; k++) {
      float held = m[column][k];
      m[column][k] = m[pivot][k];
      m[pivot][k] = held;
    }
    for (int row = 0; row < N; row++) {
      if (row == column) continue;
      float factor = m[row][column] / m[column][column];
      for (int k = column; k <= N; k++) m[row][k] -= factor * m[column][k];
    }
  }
}

int main(int argc, char **argv) {
  float total = 0.0f;
  for (int systems = argument(argc, argv, 2); systems > 0; systems--) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j <= N; j++) m[i][j] = random_unit() - 0.5;
    solve();
    for (int i = 0; i < N; i++) total += m[i][N] / m[i][i];
  }
  report("total", total);
  return 0;
}
