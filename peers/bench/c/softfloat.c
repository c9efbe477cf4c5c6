/* Timed loops over Berkeley SoftFloat's interface, with flags cleared and read on each call. */
#include "loop.h"
#include "softfloat.h"

#define SOFT(name, In, Out, expression)                              \
    LOOP(name, In, Out, softfloat_roundingMode = batch->rounding,    \
         softfloat_exceptionFlags = 0, expression, softfloat_exceptionFlags)

/* Each first operand waits for the last result. */
#define CHAIN(name, T, expression, link)                                                    \
    LOOP(name, T, T, softfloat_roundingMode = batch->rounding; uint64_t zero = batch->zero; \
         T last = {0}, link; softfloat_exceptionFlags = 0, last = expression, softfloat_exceptionFlags)

#define BOTH(name, T, expression, link) \
    SOFT(name, T, T, expression) CHAIN(name##_chained, T, expression, link)

#define ARITHMETIC(name, prefix, T, link)                  \
    BOTH(loop_##name##_add, T, prefix##_add(a, b), link)   \
    BOTH(loop_##name##_mul, T, prefix##_mul(a, b), link)   \
    BOTH(loop_##name##_div, T, prefix##_div(a, b), link)   \
    BOTH(loop_##name##_sqrt, T, prefix##_sqrt(a), link)

#define WORD a.v ^= last.v & zero
#define FIELDS (a.signif ^= last.signif & zero, a.signExp ^= last.signExp & zero)
#define HALVES (a.v[0] ^= last.v[0] & zero, a.v[1] ^= last.v[1] & zero)

ARITHMETIC(f32, f32, float32_t, WORD)
ARITHMETIC(f64, f64, float64_t, WORD)
ARITHMETIC(f80, extF80, extFloat80_t, FIELDS)
ARITHMETIC(f128, f128, float128_t, HALVES)
BOTH(loop_f32_fma, float32_t, f32_mulAdd(a, b, c), WORD)
BOTH(loop_f64_fma, float64_t, f64_mulAdd(a, b, c), WORD)
BOTH(loop_f128_fma, float128_t, f128_mulAdd(a, b, c), HALVES)
