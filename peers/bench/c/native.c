/* Timed loops over C's own types: the hardware, and libgcc and glibc for f128. No flags are read. */
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include <math.h>

#include "loop.h"

#define NATIVE(name, T, expression) LOOP(name, T, T, , , expression, 0)

#define ARITHMETIC(name, T, root)       \
    NATIVE(loop_##name##_add, T, a + b) \
    NATIVE(loop_##name##_mul, T, a * b) \
    NATIVE(loop_##name##_div, T, a / b) \
    NATIVE(loop_##name##_sqrt, T, root(a))

ARITHMETIC(f32, float, sqrtf)
ARITHMETIC(f64, double, sqrt)
ARITHMETIC(f80, long double, sqrtl)
ARITHMETIC(f128, _Float128, sqrtf128)
NATIVE(loop_f32_fma, float, fmaf(a, b, c))
NATIVE(loop_f64_fma, double, fma(a, b, c))
NATIVE(loop_f128_fma, _Float128, fmaf128(a, b, c))
