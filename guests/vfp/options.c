/* Black-Scholes prices, mostly in the C library's exp, log and erfc. The argument is how many. */
#include <math.h>

#include "guest.h"

static double normal(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }

int main(int argc, char **argv) {
  double total = 0;
  for (int count = argument(argc, argv, 1000); count > 0; count--) {
    double spot = 50 + 100 * random_unit(), strike = 50 + 100 * random_unit();
    double years = 0.1 + random_unit(), spread = (0.1 + 0.4 * random_unit()) * sqrt(years);
    double high = (log(spot / strike) + 0.03 * years) / spread + spread / 2;
    total += spot * normal(high) - strike * exp(-0.03 * years) * normal(high - spread);
  }
  report("total", total);
  return 0;
}
