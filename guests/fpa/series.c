/* Polynomials, series and Simpson's rule through a function pointer, in double. The argument is
   the number of intervals. */
#include "guest.h"

static double coefficients[16];

static double exponential(double x) {
  double sum = 0.0;
  for (int i = 15; i >= 0; i--) sum = sum * x + coefficients[i];
  return sum;
}

static double sine(double x) {
  double term = x, sum = x;
  for (int n = 2; fabs(term) > 1e-17; n += 2) {
    term *= -x * x / (n * (n + 1));
    sum += term;
  }
  return sum;
}

static double integrate(double (*f)(double), double end, int intervals) {
  double h = end / intervals, sum = 0.0;
  for (int i = 0; i < intervals; i++) {
    double left = f(i * h), middle = f((i + 0.5) * h), right = f((i + 1) * h);
    sum += left + 4.0 * middle + right;
  }
  return sum * h / 6.0;
}

int main(int argc, char **argv) {
  int intervals = argument(argc, argv, 300);
  coefficients[0] = 1.0;
  for (int i = 1; i < 16; i++) coefficients[i] = coefficients[i - 1] / i;
  report("exponential", integrate(exponential, 1.0, intervals));
  report("sine", integrate(sine, 3.0, intervals));
  return 0;
}
