/* Quicksort of doubles, then their variance: mostly integer work and unpredictable branches. The
   argument is the number of rounds. */
#include "guest.h"

enum { N = 4096 };
static double values[N];

static void sort(int low, int high) {
  while (low < high) {
    double pivot = values[(low + high) / 2];
    int i = low, j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i <= j) {
        double held = values[i];
        values[i++] = values[j];
        values[j--] = held;
      }
    }
    sort(low, j);
    low = i;
  }
}

int main(int argc, char **argv) {
  double spread = 0.0;
  for (int rounds = argument(argc, argv, 1); rounds > 0; rounds--) {
    for (int i = 0; i < N; i++) values[i] = random_unit();
    sort(0, N - 1);
    for (int i = 1; i < N; i++) spread += (values[i] - values[i - 1]) * (values[i] - values[i - 1]);
  }
  report("spread", spread);
  return 0;
}
