/* Heat spreading through a plate, in single precision. The argument is the number of steps. */
#include "guest.h"

enum { SIDE = 128 };
static float plates[2][SIDE][SIDE];

int main(int argc, char **argv) {
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++) plates[0][y][x] = plates[1][y][x] = 100 * random_unit();
  for (int step = argument(argc, argv, 10); step > 0; step--) {
    float(*old)[SIDE] = plates[step & 1], (*new)[SIDE] = plates[~step & 1];
    for (int y = 1; y < SIDE - 1; y++)
      for (int x = 1; x < SIDE - 1; x++)
        new[y][x] = old[y][x] + 0.2f * (old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1] - 4 * old[y][x]);
  }
  report("middle", plates[0][SIDE / 2][SIDE / 2]);
  return 0;
}
