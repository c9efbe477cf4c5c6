/* The interface of Berkeley SoftFloat 3e, as anyfpu's libsoftfloat.a provides it.
 *
 * This file stands alone, needs no macro defined, and is valid as C99 and C++.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef softfloat_h
#define softfloat_h 1

#include <stdbool.h>
#include <stdint.h>

/* 1 if each thread has its own variables. `cargo xtask dist` sets it to match the library. */
#define SOFTFLOAT_THREAD_LOCAL 0

#ifdef __cplusplus
extern "C" {
#endif

/* Values. The guard is that of Berkeley's softfloat_types.h, so that either may come first. */
#ifndef softfloat_types_h
#define softfloat_types_h 1
typedef struct { uint16_t v; } float16_t;
typedef struct { uint32_t v; } float32_t;
typedef struct { uint64_t v; } float64_t;
typedef struct { uint64_t v[2]; } float128_t; /* The halves are in the host's byte order. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
typedef struct extFloat80M { uint16_t signExp; uint64_t signif; } extFloat80_t;
#else
typedef struct extFloat80M { uint64_t signif; uint16_t signExp; } extFloat80_t;
#endif
#endif

/* For softfloat_roundingMode, and each `mode` argument. */
enum {
    softfloat_round_near_even = 0,
    softfloat_round_minMag = 1,
    softfloat_round_min = 2,
    softfloat_round_max = 3,
    softfloat_round_near_maxMag = 4,
    softfloat_round_odd = 6
};

/* For softfloat_detectTininess. */
enum { softfloat_tininess_beforeRounding = 0, softfloat_tininess_afterRounding = 1 };

/* The bits of softfloat_exceptionFlags. Operations set them, and never clear them. */
enum {
    softfloat_flag_inexact = 1,
    softfloat_flag_underflow = 2,
    softfloat_flag_overflow = 4,
    softfloat_flag_infinite = 8,
    softfloat_flag_invalid = 16
};

/* The variables. extF80_roundingPrecision is 32, 64 or 80. */
#if SOFTFLOAT_THREAD_LOCAL
#ifdef __GNUC__
#define SOFTFLOAT_CONST_ __attribute__((__const__))
#else
#define SOFTFLOAT_CONST_
#endif
uint_fast8_t *softfloat_roundingMode_location(void) SOFTFLOAT_CONST_;
uint_fast8_t *softfloat_detectTininess_location(void) SOFTFLOAT_CONST_;
uint_fast8_t *softfloat_exceptionFlags_location(void) SOFTFLOAT_CONST_;
uint_fast8_t *extF80_roundingPrecision_location(void) SOFTFLOAT_CONST_;
#undef SOFTFLOAT_CONST_
#define softfloat_roundingMode (*softfloat_roundingMode_location())
#define softfloat_detectTininess (*softfloat_detectTininess_location())
#define softfloat_exceptionFlags (*softfloat_exceptionFlags_location())
#define extF80_roundingPrecision (*extF80_roundingPrecision_location())
#else
/* A program that defines Berkeley's THREAD_LOCAL must fail to link, not share these between its
 * threads. It needs the library and header of `cargo xtask dist --softfloat-thread-local`. */
#ifdef THREAD_LOCAL
#define SOFTFLOAT_STORAGE_ THREAD_LOCAL
#else
#define SOFTFLOAT_STORAGE_
#endif
extern SOFTFLOAT_STORAGE_ uint_fast8_t softfloat_roundingMode;
extern SOFTFLOAT_STORAGE_ uint_fast8_t softfloat_detectTininess;
extern SOFTFLOAT_STORAGE_ uint_fast8_t softfloat_exceptionFlags;
extern SOFTFLOAT_STORAGE_ uint_fast8_t extF80_roundingPrecision;
#undef SOFTFLOAT_STORAGE_
#endif

void softfloat_raiseFlags(uint_fast8_t flags);

/* Functions that give no float, for the format `f` with operands of type `T`: f32_eq, f64_to_i32.
 * `exact` asks for the inexact flag. eq, le_quiet and lt_quiet are quiet; the other three signal. */
#define SOFTFLOAT_QUERIES_(f, T)                                      \
    bool f##_eq(T a, T b);                                            \
    bool f##_le(T a, T b);                                            \
    bool f##_lt(T a, T b);                                            \
    bool f##_eq_signaling(T a, T b);                                  \
    bool f##_le_quiet(T a, T b);                                      \
    bool f##_lt_quiet(T a, T b);                                      \
    bool f##_isSignalingNaN(T a);                                     \
    int_fast32_t f##_to_i32(T a, uint_fast8_t mode, bool exact);      \
    int_fast64_t f##_to_i64(T a, uint_fast8_t mode, bool exact);      \
    uint_fast32_t f##_to_ui32(T a, uint_fast8_t mode, bool exact);    \
    uint_fast64_t f##_to_ui64(T a, uint_fast8_t mode, bool exact);    \
    int_fast32_t f##_to_i32_r_minMag(T a, bool exact);                \
    int_fast64_t f##_to_i64_r_minMag(T a, bool exact);                \
    uint_fast32_t f##_to_ui32_r_minMag(T a, bool exact);              \
    uint_fast64_t f##_to_ui64_r_minMag(T a, bool exact)

/* A format that is passed by value: f32_add, i64_to_f128. */
#define SOFTFLOAT_BY_VALUE_(f, T)                                     \
    T f##_add(T a, T b);                                              \
    T f##_sub(T a, T b);                                              \
    T f##_mul(T a, T b);                                              \
    T f##_div(T a, T b);                                              \
    T f##_rem(T a, T b);                                              \
    T f##_sqrt(T a);                                                  \
    T f##_roundToInt(T a, uint_fast8_t mode, bool exact);             \
    T i32_to_##f(int32_t n);                                          \
    T i64_to_##f(int64_t n);                                          \
    T ui32_to_##f(uint32_t n);                                        \
    T ui64_to_##f(uint64_t n);                                        \
    SOFTFLOAT_QUERIES_(f, T)

/* A format that is passed by pointer: extF80M_add. The result may replace an operand. */
#define SOFTFLOAT_BY_POINTER_(f, T)                                   \
    void f##_add(const T *a, const T *b, T *result);                  \
    void f##_sub(const T *a, const T *b, T *result);                  \
    void f##_mul(const T *a, const T *b, T *result);                  \
    void f##_div(const T *a, const T *b, T *result);                  \
    void f##_rem(const T *a, const T *b, T *result);                  \
    void f##_sqrt(const T *a, T *result);                             \
    void f##_roundToInt(const T *a, uint_fast8_t mode, bool exact, T *result); \
    void i32_to_##f(int32_t n, T *result);                            \
    void i64_to_##f(int64_t n, T *result);                            \
    void ui32_to_##f(uint32_t n, T *result);                          \
    void ui64_to_##f(uint64_t n, T *result);                          \
    SOFTFLOAT_QUERIES_(f, const T *)

SOFTFLOAT_BY_VALUE_(f16, float16_t);
SOFTFLOAT_BY_VALUE_(f32, float32_t);
SOFTFLOAT_BY_VALUE_(f64, float64_t);
SOFTFLOAT_BY_VALUE_(extF80, extFloat80_t);
SOFTFLOAT_BY_VALUE_(f128, float128_t);
SOFTFLOAT_BY_POINTER_(extF80M, extFloat80_t);
SOFTFLOAT_BY_POINTER_(f128M, float128_t);

/* a * b + c, rounded once. */
float16_t f16_mulAdd(float16_t a, float16_t b, float16_t c);
float32_t f32_mulAdd(float32_t a, float32_t b, float32_t c);
float64_t f64_mulAdd(float64_t a, float64_t b, float64_t c);
float128_t f128_mulAdd(float128_t a, float128_t b, float128_t c);
void f128M_mulAdd(const float128_t *a, const float128_t *b, const float128_t *c, float128_t *result);

/* Conversions between a narrow format and the two wide ones: f32_to_f128, extF80M_to_f64. */
#define SOFTFLOAT_WIDE_CONVERSIONS_(f, T)                             \
    extFloat80_t f##_to_extF80(T a);                                  \
    float128_t f##_to_f128(T a);                                      \
    void f##_to_extF80M(T a, extFloat80_t *result);                   \
    void f##_to_f128M(T a, float128_t *result);                       \
    T extF80_to_##f(extFloat80_t a);                                  \
    T f128_to_##f(float128_t a);                                      \
    T extF80M_to_##f(const extFloat80_t *a);                          \
    T f128M_to_##f(const float128_t *a)

SOFTFLOAT_WIDE_CONVERSIONS_(f16, float16_t);
SOFTFLOAT_WIDE_CONVERSIONS_(f32, float32_t);
SOFTFLOAT_WIDE_CONVERSIONS_(f64, float64_t);

/* The other conversions. */
float32_t f16_to_f32(float16_t a);
float64_t f16_to_f64(float16_t a);
float16_t f32_to_f16(float32_t a);
float64_t f32_to_f64(float32_t a);
float16_t f64_to_f16(float64_t a);
float32_t f64_to_f32(float64_t a);
float128_t extF80_to_f128(extFloat80_t a);
extFloat80_t f128_to_extF80(float128_t a);
void extF80M_to_f128M(const extFloat80_t *a, float128_t *result);
void f128M_to_extF80M(const float128_t *a, extFloat80_t *result);

#undef SOFTFLOAT_QUERIES_
#undef SOFTFLOAT_BY_VALUE_
#undef SOFTFLOAT_BY_POINTER_
#undef SOFTFLOAT_WIDE_CONVERSIONS_

#ifdef __cplusplus
}
#endif

#endif
