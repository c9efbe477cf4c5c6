/* 16-bit samples through a 32-tap filter and a resonator, in float. The argument is the number
   of samples. */
#include "guest.h"

enum { TAPS = 32 };
static float taps[TAPS], history[TAPS];

int main(int argc, char **argv) {
  int samples = argument(argc, argv, 2000), checksum = 0;
  float previous = 0.0f, earlier = 0.0f;
  for (int i = 0; i < TAPS; i++) taps[i] = (float)((i + 1) * (TAPS - i)) / 6000.0f;
  for (int n = 0; n < samples; n++) {
    history[n & (TAPS - 1)] = (short)random_bits();
    float sum = 0.0f;
    for (int i = 0; i < TAPS; i++) sum += taps[i] * history[(n - i) & (TAPS - 1)];
    float out = 0.1f * sum + 1.6f * previous - 0.8f * earlier;
    earlier = previous, previous = out;
    checksum = (checksum * 31 + (int)out) & 0xffffff;
  }
  report("checksum", checksum);
  return 0;
}
