/* Escape times over the Mandelbrot set, in double. The argument is the grid's side. */
#include "guest.h"

static int escape(double cr, double ci) {
  double x = 0.0, y = 0.0;
  int n = 0;
  for (; n < 200 && x * x + y * y < 4.0; n++) {
    double next = x * x - y * y + cr;
    y = 2.0 * x * y + ci;
    x = next;
  }
  return n;
}

int main(int argc, char **argv) {
  int side = argument(argc, argv, 24), total = 0;
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++)
      total += escape(2.6 * column / side - 2.0, 2.4 * row / side - 1.2);
  report("iterations", total);
  return 0;
}
