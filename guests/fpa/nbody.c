/* Gravity among eight bodies, in double. The argument is the number of steps. */
#include "guest.h"

enum { BODIES = 8 };
static struct body { double x, y, z, vx, vy, vz, mass; } bodies[BODIES];

static void advance(double dt) {
  for (struct body *a = bodies; a < bodies + BODIES; a++)
    for (struct body *b = a + 1; b < bodies + BODIES; b++) {
      double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
      double square = dx * dx + dy * dy + dz * dz + 0.01;
      double pull = dt / (square * sqrt(square));
      a->vx -= dx * b->mass * pull, a->vy -= dy * b->mass * pull, a->vz -= dz * b->mass * pull;
      b->vx += dx * a->mass * pull, b->vy += dy * a->mass * pull, b->vz += dz * a->mass * pull;
    }
  for (struct body *a = bodies; a < bodies + BODIES; a++)
    a->x += dt * a->vx, a->y += dt * a->vy, a->z += dt * a->vz;
}

int main(int argc, char **argv) {
  for (struct body *a = bodies; a < bodies + BODIES; a++)
    a->x = random_unit(), a->y = random_unit(), a->z = random_unit(), a->mass = random_unit();
  for (int steps = argument(argc, argv, 200); steps > 0; steps--) advance(0.001);
  for (int i = 0; i < BODIES; i++) report("position", bodies[i].x + bodies[i].y + bodies[i].z);
  return 0;
}
