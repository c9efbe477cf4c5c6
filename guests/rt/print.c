/* Calls no routine itself, but the C library does. */
#include <stdio.h>

int main(void) {
  printf("%g\n", 0.1);
  return 0;
}
