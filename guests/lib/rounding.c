/* Linked into a program, sets its rounding mode from the environment: ROUNDING=up, down or zero. */
#include <fenv.h>
#include <stdlib.h>

__attribute__((constructor)) static void set_rounding(void) {
  const char *mode = getenv("ROUNDING");
  if (mode && *mode == 'u') fesetround(FE_UPWARD);
  if (mode && *mode == 'd') fesetround(FE_DOWNWARD);
  if (mode && *mode == 'z') fesetround(FE_TOWARDZERO);
}
