/* Every C operation on floats and doubles of all sizes, subnormals and infinities included. Each
   line is a hash of many results. The argument is the number of operand pairs. */
#include "guest.h"

enum { KINDS = 16 };
static unsigned hashes[KINDS];

static void mix(int kind, double value) {
  double_bits bits;
  bits.value = value;
  /* NaNs differ from one FPU to the next. */
  if (value != value) bits.word.high = bits.word.low = 1;
  hashes[kind] = (hashes[kind] * 31 + bits.word.high) * 31 + bits.word.low;
}

/* An exponent near one end of the double or float range, or near 1; often a short significand. */
static double operand(void) {
  static unsigned exponents[] = {0, 0, 870, 890, 1010, 1020, 1030, 1140, 2032};
  double_bits bits;
  unsigned exponent = exponents[random_bits() % 9];
  exponent += random_bits() % 16;
  bits.word.high = (random_bits() & 0x800fffff) | exponent << 20;
  bits.word.low = random_bits();
  if (exponent == 2047 || random_bits() % 4 == 0) bits.word.low = 0, bits.word.high &= 0xffff0000;
  if (exponent == 2047 || random_bits() % 8 == 0) bits.word.low = 0, bits.word.high &= 0xfff00000;
  return bits.value;
}

int main(int argc, char **argv) {
  for (int pairs = argument(argc, argv, 20000); pairs > 0; pairs--) {
    double a = operand(), b = operand();
    float x = a, y = b;
    int n = random_bits();
    n >>= random_bits() % 32;
    mix(0, a + b), mix(1, a - b), mix(2, a * b), mix(3, a / b), mix(4, sqrt(a));
    mix(5, x + y), mix(6, x - y), mix(7, x * y), mix(8, x / y), mix(9, x);
    mix(10, (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a > b) + 16 * (a >= b));
    mix(11, (x < y) + 2 * (x <= y) + 4 * (x != y) + 8 * (x > y) + 16 * (x >= y));
    mix(12, n), mix(13, (float)n), mix(14, (unsigned)n), mix(14, a * x);
    if (fabs(a) < 2147483647.0) mix(15, (int)a);
  }
  for (int kind = 0; kind < KINDS; kind++) report("hash", hashes[kind]);
  return 0;
}
