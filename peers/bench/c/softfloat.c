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

/* The rest of the interface. Integer and truth results are stored as 64 bits. */
ARITHMETIC(f16, f16, float16_t, WORD)
BOTH(loop_f16_fma, float16_t, f16_mulAdd(a, b, c), WORD)

#define OTHERS(name, prefix, T)                                                                \
    SOFT(loop_##name##_rem, T, T, prefix##_rem(a, b))                                          \
    SOFT(loop_##name##_round, T, T, prefix##_roundToInt(a, softfloat_roundingMode, true))      \
    SOFT(loop_##name##_eq, T, uint64_t, prefix##_eq(a, b))                                     \
    SOFT(loop_##name##_le, T, uint64_t, prefix##_le(a, b))                                     \
    SOFT(loop_##name##_lt, T, uint64_t, prefix##_lt(a, b))                                     \
    SOFT(loop_##name##_to_i32, T, uint64_t, prefix##_to_i32(a, softfloat_roundingMode, true))  \
    SOFT(loop_##name##_to_i64, T, uint64_t, prefix##_to_i64(a, softfloat_roundingMode, true))  \
    SOFT(loop_##name##_trunc_i32, T, uint64_t, prefix##_to_i32_r_minMag(a, true))              \
    SOFT(loop_##name##_trunc_i64, T, uint64_t, prefix##_to_i64_r_minMag(a, true))              \
    SOFT(loop_##name##_from_i32, int32_t, T, i32_to_##prefix(a))                               \
    SOFT(loop_##name##_from_i64, int64_t, T, i64_to_##prefix(a))

OTHERS(f16, f16, float16_t)
OTHERS(f32, f32, float32_t)
OTHERS(f64, f64, float64_t)
OTHERS(f80, extF80, extFloat80_t)
OTHERS(f128, f128, float128_t)

#define CONVERSIONS(x, x_prefix, X, y, y_prefix, Y)           \
    SOFT(loop_##x##_to_##y, X, Y, x_prefix##_to_##y_prefix(a)) \
    SOFT(loop_##y##_to_##x, Y, X, y_prefix##_to_##x_prefix(a))

CONVERSIONS(f16, f16, float16_t, f32, f32, float32_t)
CONVERSIONS(f16, f16, float16_t, f64, f64, float64_t)
CONVERSIONS(f16, f16, float16_t, f80, extF80, extFloat80_t)
CONVERSIONS(f16, f16, float16_t, f128, f128, float128_t)
CONVERSIONS(f32, f32, float32_t, f64, f64, float64_t)
CONVERSIONS(f32, f32, float32_t, f80, extF80, extFloat80_t)
CONVERSIONS(f32, f32, float32_t, f128, f128, float128_t)
CONVERSIONS(f64, f64, float64_t, f80, extF80, extFloat80_t)
CONVERSIONS(f64, f64, float64_t, f128, f128, float128_t)
CONVERSIONS(f80, extF80, extFloat80_t, f128, f128, float128_t)
