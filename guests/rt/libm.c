/* What GCC's checks of complex division need of a C library, for positive finite numbers. */

#define FUNCTIONS(type, suffix)                                \
  type fmax##suffix(type a, type b) { return a < b ? b : a; }  \
  int ilogb##suffix(type x) {                                  \
    int exp = 0;                                               \
    for (; x >= 2; x /= 2) exp++;                              \
    for (; x < 1; x *= 2) exp--;                               \
    return exp;                                                \
  }

FUNCTIONS(float, f)
FUNCTIONS(double, )
FUNCTIONS(long double, l)
