/* What docs/softfloat.md promises beyond TestFloat's cases. Valid as C99 and C++. */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <pthread.h>
#include <softfloat.h>

static extFloat80_t extended(uint16_t sign_exp, uint64_t sig) {
    extFloat80_t x;
    x.signExp = sign_exp;
    x.signif = sig;
    return x;
}

static bool is(extFloat80_t x, uint16_t sign_exp, uint64_t sig) {
    return x.signExp == sign_exp && x.signif == sig;
}

static void odd_encodings_keep_their_value(void) {
    const uint64_t top = UINT64_C(1) << 63;
    extFloat80_t one = extended(0x3FFF, top), zero = extended(0, 0);
    extFloat80_t unnormal_one = extended(0x4001, top >> 2), pseudo_denormal = extended(0, top);
    assert(extF80_eq(unnormal_one, one));
    assert(is(extF80_add(unnormal_one, one), 0x4000, top));
    assert(is(extF80_sub(unnormal_one, one), 0, 0));
    assert(extF80_to_f32(unnormal_one).v == 0x3F800000);
    assert(extF80_eq(pseudo_denormal, extended(1, top)));
    assert(is(extF80_add(pseudo_denormal, pseudo_denormal), 2, top));
    assert(extF80_eq(extended(0x4000, 0), zero));
    assert(is(extF80_add(extended(0x7FFF, 0), one), 0x7FFF, top));
    assert(softfloat_exceptionFlags == 0);
}

static void a_result_may_replace_an_operand(void) {
    float128_t x;
    i32_to_f128M(3, &x);
    f128M_mulAdd(&x, &x, &x, &x);
    assert(f128M_to_i32_r_minMag(&x, true) == 12);
}

static void flags_can_be_raised(void) {
    softfloat_raiseFlags(softfloat_flag_overflow);
    softfloat_raiseFlags(softfloat_flag_inexact);
    assert(softfloat_exceptionFlags == 5);
}

#if SOFTFLOAT_THREAD_LOCAL
static pthread_barrier_t start;

/* Rounds up and is always inexact, or rounds down and never is, while the other does the opposite. */
static void *work(void *up) {
    assert(softfloat_roundingMode == 0 && softfloat_exceptionFlags == 0 && extF80_roundingPrecision == 80);
    softfloat_roundingMode = up ? softfloat_round_max : softfloat_round_min;
    softfloat_detectTininess = up != 0;
    extF80_roundingPrecision = up ? 32 : 80;
    pthread_barrier_wait(&start);
    for (int i = 0; i < 1000000; i++) {
        softfloat_exceptionFlags = 0;
        extFloat80_t sum = extF80_add(i32_to_extF80(1 << 24), i32_to_extF80(1));
        assert(extF80_to_i32_r_minMag(sum, true) == (1 << 24) + (up ? 2 : 1));
        assert(softfloat_exceptionFlags == (up ? softfloat_flag_inexact : 0));
        assert(softfloat_detectTininess == (up != 0));
    }
    return 0;
}

static void threads_have_their_own_variables(void) {
    pthread_t up, down;
    softfloat_roundingMode = softfloat_round_odd;
    softfloat_exceptionFlags = softfloat_flag_invalid;
    assert(!pthread_barrier_init(&start, 0, 2));
    assert(!pthread_create(&up, 0, work, &start) && !pthread_create(&down, 0, work, 0));
    assert(!pthread_join(up, 0) && !pthread_join(down, 0));
    assert(softfloat_roundingMode == softfloat_round_odd);
    assert(softfloat_exceptionFlags == softfloat_flag_invalid);
}
#endif

int main(void) {
    assert(SOFTFLOAT_THREAD_LOCAL == EXPECT_THREAD_LOCAL);
    odd_encodings_keep_their_value();
    a_result_may_replace_an_operand();
    flags_can_be_raised();
#if SOFTFLOAT_THREAD_LOCAL
    threads_have_their_own_variables();
#endif
    return 0;
}
