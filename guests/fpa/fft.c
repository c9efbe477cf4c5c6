/* Radix-2 Fourier transforms of 1024 points, in double. The argument is how many. */
#include "guest.h"

enum { N = 1024 };
static double re[N], im[N];

static void transform(void) {
  for (int i = 1, j = 0; i < N; i++) {
    int bit = N >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j |= bit;
    if (i < j) {
      double r = re[i], m = im[i];
      re[i] = re[j], im[i] = im[j], re[j] = r, im[j] = m;
    }
  }
  double cosine = -1.0, sine = 0.0;
  for (int half = 1; half < N; half <<= 1) {
    double wr = 1.0, wi = 0.0;
    for (int k = 0; k < half; k++) {
      for (int i = k; i < N; i += 2 * half) {
        int j = i + half;
        double r = wr * re[j] - wi * im[j], m = wr * im[j] + wi * re[j];
        re[j] = re[i] - r, im[j] = im[i] - m;
        re[i] += r, im[i] += m;
      }
      double next = wr * cosine - wi * sine;
      wi = wr * sine + wi * cosine, wr = next;
    }
    sine = sqrt((1.0 - cosine) / 2.0), cosine = sqrt((1.0 + cosine) / 2.0);
  }
  for (int i = 0; i < N; i++) re[i] /= 32.0, im[i] /= 32.0;
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) re[i] = random_unit(), im[i] = random_unit();
  for (int rounds = argument(argc, argv, 5); rounds > 0; rounds--) transform();
  double sum = 0.0;
  for (int i = 0; i < N; i++) sum += re[i] * i + im[i];
  report("sum", sum);
  return 0;
}
