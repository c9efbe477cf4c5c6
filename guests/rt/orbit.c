/* Follows a planet for one orbit, and prints where it ends. */
#include <math.h>
#include <stdio.h>

int main(void) {
  const double step = 0.001;
  double x = 1, y = 0, vx = 0, vy = 1;
  for (int i = 0; i < 6283; i++) {
    double r = sqrt(x * x + y * y), pull = step / (r * r * r);
    vx -= pull * x;
    vy -= pull * y;
    x += step * vx;
    y += step * vy;
  }
  printf("radius %.15f, angle %.15f\n", hypot(x, y), atan2(y, x));
  return 0;
}
