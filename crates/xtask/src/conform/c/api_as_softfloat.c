/* Berkeley's interface, written on anyfpu.h, so that softfloat_compare.c can check that too.
 * With MIXED defined, arithmetic goes through the mixed-format functions. */
#include <anyfpu.h>
#include <softfloat.h>
#include <string.h>

uint_fast8_t softfloat_roundingMode, softfloat_exceptionFlags;
uint_fast8_t softfloat_detectTininess = softfloat_tininess_afterRounding, extF80_roundingPrecision = 80;

static anyfpu_env env;

static anyfpu_rounding rounding(uint_fast8_t mode) {
    return mode == softfloat_round_odd ? ANYFPU_ROUND_ODD : mode;
}

static void enter(bool extended) {
    env = anyfpu_env_new(extended ? ANYFPU_CHIP_BERKELEY_8086 : ANYFPU_CHIP_BERKELEY_SSE);
    env.flags = softfloat_exceptionFlags & ANYFPU_FLAGS_IEEE;
    env.rounding = rounding(softfloat_roundingMode);
    env.rules.tininess = softfloat_detectTininess ? ANYFPU_TININESS_AFTER_ROUNDING : ANYFPU_TININESS_BEFORE_ROUNDING;
    if (extF80_roundingPrecision == 32) env.precision = ANYFPU_PRECISION_SINGLE_SIGNIFICAND;
    if (extF80_roundingPrecision == 64) env.precision = ANYFPU_PRECISION_DOUBLE_SIGNIFICAND;
}

static void leave(void) {
    softfloat_exceptionFlags = (softfloat_exceptionFlags & ~ANYFPU_FLAGS_IEEE) | (env.flags & ANYFPU_FLAGS_IEEE);
}

/* The two libraries' types have the same bytes. */
#define AS(T, x) ({ __auto_type from = x; T to; memcpy(&to, &from, sizeof to); to; })
#define RUN(f, T, ...) ({ enter(!strcmp(#f, "f80")); T result = __VA_ARGS__; leave(); result; })

/* How an operand comes, and how a result goes. */
#define VALUE(T) T
#define VALUE_GET(f, x) AS(anyfpu_##f, x)
#define VALUE_GIVE(name, f, T, body, ...) T name(__VA_ARGS__) { return RUN(f, T, AS(T, body)); }
#define POINTER(T) const T *
#define POINTER_GET(f, x) AS(anyfpu_##f, *x)
#define POINTER_GIVE(name, f, T, body, ...) void name(__VA_ARGS__, T *out) { *out = RUN(f, T, AS(T, body)); }

#ifdef MIXED
#define OPERAND(f, BY, x) anyfpu_##f##_number(BY##_GET(f, x))
#define APPLY(f, op, ...) anyfpu_##f##_round(anyfpu_##op(__VA_ARGS__, &env), &env)
#else
#define OPERAND(f, BY, x) BY##_GET(f, x)
#define APPLY(f, op, ...) anyfpu_##f##_##op(__VA_ARGS__, &env)
#endif

#define BINARY(b, f, T, BY, op)                                                                    \
    BY##_GIVE(b##_##op, f, T, APPLY(f, op, OPERAND(f, BY, x), OPERAND(f, BY, y)), BY(T) x, BY(T) y)
#define RELATION(name, f, T, BY, op, test)                                                         \
    bool name(BY(T) x, BY(T) y) { return RUN(f, bool, anyfpu_##f##_##op(BY##_GET(f, x), BY##_GET(f, y), &env) test); }
#define INTEGER(b, f, T, BY, theirs, ours, Int, Fast)                                              \
    BY##_GIVE(theirs##_to_##b, f, T, anyfpu_##f##_from_##ours(n, &env), Int n)                     \
    Fast b##_to_##theirs(BY(T) x, uint_fast8_t mode, bool exact) {                                 \
        return RUN(f, Int, anyfpu_##f##_to_##ours(BY##_GET(f, x), rounding(mode), exact, &env));   \
    }                                                                                              \
    Fast b##_to_##theirs##_r_minMag(BY(T) x, bool exact) { return b##_to_##theirs(x, softfloat_round_minMag, exact); }
#define FORMAT(b, f, T, BY)                                                                        \
    BINARY(b, f, T, BY, add) BINARY(b, f, T, BY, sub) BINARY(b, f, T, BY, mul) BINARY(b, f, T, BY, div) \
    BY##_GIVE(b##_sqrt, f, T, APPLY(f, sqrt, OPERAND(f, BY, x)), BY(T) x)                          \
    BY##_GIVE(b##_rem, f, T, anyfpu_##f##_remainder(BY##_GET(f, x), BY##_GET(f, y), NULL, &env), BY(T) x, BY(T) y) \
    BY##_GIVE(b##_roundToInt, f, T, anyfpu_##f##_round_to_integral(BY##_GET(f, x), rounding(mode), exact, &env), \
              BY(T) x, uint_fast8_t mode, bool exact)                                              \
    RELATION(b##_eq, f, T, BY, equals, )                                                           \
    RELATION(b##_lt, f, T, BY, less_than, )                                                        \
    RELATION(b##_le, f, T, BY, less_or_equal, )                                                    \
    RELATION(b##_eq_signaling, f, T, BY, compare_signalling, == ANYFPU_EQUAL)                      \
    RELATION(b##_lt_quiet, f, T, BY, compare, == ANYFPU_LESS)                                      \
    RELATION(b##_le_quiet, f, T, BY, compare, <= ANYFPU_EQUAL)                                     \
    bool b##_isSignalingNaN(BY(T) x) { return anyfpu_##f##_classify(BY##_GET(f, x)) == ANYFPU_CLASS_SIGNALLING_NAN; } \
    INTEGER(b, f, T, BY, i32, i32, int32_t, int_fast32_t) INTEGER(b, f, T, BY, ui32, u32, uint32_t, uint_fast32_t) \
    INTEGER(b, f, T, BY, i64, i64, int64_t, int_fast64_t) INTEGER(b, f, T, BY, ui64, u64, uint64_t, uint_fast64_t)
#define FUSED(b, f, T, BY)                                                                         \
    FORMAT(b, f, T, BY)                                                                            \
    BY##_GIVE(b##_mulAdd, f, T, APPLY(f, mul_add, OPERAND(f, BY, x), OPERAND(f, BY, y), OPERAND(f, BY, z)), \
              BY(T) x, BY(T) y, BY(T) z)
#define CONVERT(b, f, T, BY, c, g, U, TO) TO##_GIVE(b##_to_##c, g, U, anyfpu_##f##_to_##g(BY##_GET(f, x), &env), BY(T) x)

/* Each format: Berkeley's name, ours, Berkeley's type, and how it is passed. */
#define F16 f16, f16, float16_t, VALUE
#define F32 f32, f32, float32_t, VALUE
#define F64 f64, f64, float64_t, VALUE
#define F80 extF80, f80, extFloat80_t, VALUE
#define F80M extF80M, f80, extFloat80_t, POINTER
#define F128 f128, f128, float128_t, VALUE
#define F128M f128M, f128, float128_t, POINTER
#define WITH(MACRO, ...) MACRO(__VA_ARGS__)
#define BOTH_WAYS(A, B) WITH(CONVERT, F##A, F##B) WITH(CONVERT, F##B, F##A)
#define WIDE(A) BOTH_WAYS(A, 80) BOTH_WAYS(A, 80M) BOTH_WAYS(A, 128) BOTH_WAYS(A, 128M)

WITH(FUSED, F16) WITH(FUSED, F32) WITH(FUSED, F64) WITH(FUSED, F128) WITH(FUSED, F128M)
WITH(FORMAT, F80) WITH(FORMAT, F80M)
BOTH_WAYS(16, 32) BOTH_WAYS(16, 64) BOTH_WAYS(32, 64) BOTH_WAYS(80, 128) BOTH_WAYS(80M, 128M)
WIDE(16) WIDE(32) WIDE(64)
