/* Calls one routine, and so should pay for one. */

volatile double x = 3;

int main(void) {
  x *= x;
  return 0;
}
