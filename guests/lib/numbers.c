#include "guest.h"

static void print_word(unsigned word) {
  char text[9];
  for (int i = 0; i < 8; i++) text[i] = "0123456789abcdef"[word >> (28 - 4 * i) & 15];
  text[8] = 0;
  print(text);
}

void report(const char *name, double value) {
  double_bits bits;
  bits.value = value;
  print(name);
  print(" ");
  print_word(bits.word.high);
  print_word(bits.word.low);
  print("\n");
  flush();
}

static unsigned state = 1;

/* Marsaglia's 32-bit xorshift. */
unsigned random_bits(void) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

double random_unit(void) { return (int)(random_bits() >> 1) / 2147483648.0; }
