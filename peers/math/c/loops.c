/* Timed loops over glibc's long double functions and MPFR's. Each returns seconds. */
#define _GNU_SOURCE
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include <mpfr.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

#define GLIBC(name, value)                                                            \
  double glibc_##name(long count, const long double *xs, const long double *ys,       \
                      long double *results, int precision) {                          \
    (void)precision;                                                                  \
    double start = now();                                                             \
    for (long i = 0; i < count; i++) {                                                \
      long double x = xs[i], y = ys[i];                                               \
      results[i] = value;                                                             \
      (void)y;                                                                        \
    }                                                                                 \
    return now() - start;                                                             \
  }

/* Allocation and conversion are outside the timed part. */
#define MPFR(name, statement)                                                         \
  double peer_##name(long count, const long double *xs, const long double *ys,        \
                     long double *results, int precision) {                           \
    mpfr_t(*numbers)[3] = malloc(count * sizeof *numbers), other, base;               \
    if (!numbers) abort();                                                            \
    mpfr_init2(other, precision);                                                     \
    mpfr_init2(base, 128);                                                            \
    for (long i = 0; i < count; i++) {                                                \
      mpfr_inits2(precision, numbers[i][0], numbers[i][1], numbers[i][2], NULL);      \
      mpfr_set_ld(numbers[i][0], xs[i], MPFR_RNDN);                                   \
      mpfr_set_ld(numbers[i][1], ys[i], MPFR_RNDN);                                   \
    }                                                                                 \
    double start = now();                                                             \
    for (long i = 0; i < count; i++) {                                                \
      mpfr_ptr x = numbers[i][0], y = numbers[i][1], r = numbers[i][2];               \
      statement;                                                                      \
      (void)y;                                                                        \
    }                                                                                 \
    double seconds = now() - start;                                                   \
    for (long i = 0; i < count; i++) {                                                \
      results[i] = mpfr_get_ld(numbers[i][2], MPFR_RNDN);                             \
      mpfr_clears(numbers[i][0], numbers[i][1], numbers[i][2], NULL);                 \
    }                                                                                 \
    mpfr_clears(other, base, NULL);                                                   \
    free(numbers);                                                                    \
    return seconds;                                                                   \
  }

#define ONLY_MPFR(name) MPFR(name, mpfr_##name(r, x, MPFR_RNDN))
#define UNARY(name) GLIBC(name, name##l(x)) ONLY_MPFR(name)
#define BINARY(name) GLIBC(name, name##l(x, y)) MPFR(name, mpfr_##name(r, x, y, MPFR_RNDN))

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) ONLY_MPFR(exp2m1)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) ONLY_MPFR(log2p1)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(atanh)
BINARY(atan2) BINARY(pow)

GLIBC(sin_cos, (sincosl(x, &x, &y), x))
MPFR(sin_cos, mpfr_sin_cos(r, other, x, MPFR_RNDN))
GLIBC(powi, powl(x, y))
MPFR(powi, mpfr_pow_si(r, x, (long)(double)ys[i], MPFR_RNDN))
MPFR(compound, mpfr_compound_si(r, x, (long)(double)ys[i], MPFR_RNDN))

/* MPFR has no annuity. This is its definition, with guard bits but no proof of the rounding. */
MPFR(annuity, (mpfr_compound_si(base, x, -(long)(double)ys[i], MPFR_RNDN),
               mpfr_ui_sub(base, 1, base, MPFR_RNDN), mpfr_div(r, base, x, MPFR_RNDN)))
