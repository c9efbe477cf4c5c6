/* The parts of anyfpu.h that Berkeley has no counterpart for, and what it refuses. It also calls the
 * drop-in, to show that the two libraries link together. */
#include "host_state.h"
#include "random.h"
#include <anyfpu.h>
#include <assert.h>
#include <softfloat.h>
#include <string.h>

#define F32(bits) ((anyfpu_f32){bits})
#define F64(bits) ((anyfpu_f64){bits})
static const anyfpu_f32 one = {0x3F800000}, minus_two = {0xC0000000}, three = {0x40400000};
static const anyfpu_f32 seven = {0x40E00000}, quiet_nan = {0x7FC00001}, largest = {0x7F7FFFFF};
static anyfpu_env env;

static uint32_t take_flags(void) {
    uint32_t flags = env.flags;
    env.flags = 0;
    return flags;
}

static void known_answers(void) {
    env = anyfpu_env_new(ANYFPU_CHIP_RISC_V);
    anyfpu_quotient n;
    assert(anyfpu_f32_remainder(seven, minus_two, &n, &env).bits == 0xBF800000 && n.magnitude == 4 && n.negative);
    assert(anyfpu_f32_truncating_remainder(seven, minus_two, &n, &env).bits == one.bits && n.magnitude == 3);
    assert(anyfpu_f32_min(one, minus_two, ANYFPU_MIN_MAX_PROPAGATE, &env).bits == minus_two.bits);
    assert(anyfpu_f32_max(one, minus_two, ANYFPU_MIN_MAX_PROPAGATE, &env).bits == one.bits);
    assert(anyfpu_f32_min_magnitude(one, minus_two, ANYFPU_MIN_MAX_IGNORE, &env).bits == one.bits);
    assert(anyfpu_f32_max_magnitude(one, minus_two, ANYFPU_MIN_MAX_IGNORE, &env).bits == minus_two.bits);
    assert(anyfpu_f32_min(one, quiet_nan, ANYFPU_MIN_MAX_PROPAGATE, &env).bits == 0x7FC00000);
    assert(anyfpu_f32_min(one, quiet_nan, ANYFPU_MIN_MAX_IGNORE_QUIET, &env).bits == one.bits);
    assert(anyfpu_f32_scalb(one, -149, &env).bits == 1 && anyfpu_f32_logb(seven, &env).bits == 0x40000000);
    assert(anyfpu_f32_next_up(one, &env).bits == one.bits + 1 && anyfpu_f32_next_down(one, &env).bits == one.bits - 1);
    assert(anyfpu_f32_neg(one).bits == 0xBF800000 && anyfpu_f32_abs(minus_two).bits == 0x40000000);
    assert(anyfpu_f32_is_sign_negative(anyfpu_f32_copy_sign(one, minus_two)) && !anyfpu_f32_is_sign_negative(one));
    assert(anyfpu_f32_compare(one, quiet_nan, &env) == ANYFPU_UNORDERED);
    assert(anyfpu_f32_from_i8(-2, &env).bits == minus_two.bits && anyfpu_f32_from_u16(7, &env).bits == seven.bits);
    assert(anyfpu_f32_to_i16(minus_two, ANYFPU_ROUND_TOWARD_ZERO, true, &env) == -2);
    /* The same fields are half as much in Motorola's format. */
    anyfpu_f80 x87 = anyfpu_f80m_to_f80((anyfpu_f80m){UINT64_C(1) << 63, 0}, &env);
    assert(x87.sig == UINT64_C(1) << 62 && x87.sign_exp == 0 && take_flags() == 0);

    assert(anyfpu_bf16_div(anyfpu_f32_to_bf16(one, &env), anyfpu_bf16_from_u8(3, &env), &env).bits == 0x3EAB);
    assert(take_flags() == ANYFPU_FLAG_INEXACT);
    assert(anyfpu_f32_to_i8(largest, ANYFPU_ROUND_ODD, true, &env) == 127);
    assert(take_flags() == (ANYFPU_FLAG_INVALID | ANYFPU_CAUSE_INTEGER_RANGE));
    assert(f32_add((float32_t){one.bits}, (float32_t){minus_two.bits}).v == 0xBF800000);
}

static void modes_and_rules(void) {
    env = anyfpu_env_new(ANYFPU_CHIP_ARM);
    assert(anyfpu_f32_add(F32(1), F32(1), &env).bits == 2 && take_flags() == 0);
    env.modes = ANYFPU_MODE_FLUSH_INPUTS;
    assert(anyfpu_f32_add(F32(1), one, &env).bits == one.bits && take_flags() == ANYFPU_FLAG_FLUSHED_OPERAND);
    env.modes = ANYFPU_MODE_FLUSH_OUTPUTS;
    assert(anyfpu_f32_sub(F32(0x00800001), F32(0x00800000), &env).bits == 0 && take_flags() == ANYFPU_FLAG_UNDERFLOW);
    env.modes = ANYFPU_MODE_WRAP_OVERFLOW;
    assert(anyfpu_f32_add(largest, largest, &env).bits == largest.bits - (191u << 23));
    assert(take_flags() == ANYFPU_FLAG_OVERFLOW);

    env = anyfpu_env_new(ANYFPU_CHIP_ARM);
    env.rules.default_nan_is_all_ones = env.rules.flags_subnormal_operands = 1;
    env.rules.nan_choice = ANYFPU_NAN_QUIET_FIRST;
    assert(anyfpu_f32_sqrt(minus_two, &env).bits == 0x7FFFFFFF);
    assert(take_flags() == (ANYFPU_FLAG_INVALID | ANYFPU_CAUSE_OUT_OF_DOMAIN));
    assert(anyfpu_f32_mul(F32(0x7F800002), quiet_nan, &env).bits == quiet_nan.bits && take_flags());
    assert(anyfpu_f32_add(F32(1), one, &env).bits == one.bits);
    assert(take_flags() == (ANYFPU_FLAG_SUBNORMAL_OPERAND | ANYFPU_FLAG_INEXACT));
}

static void mixed_formats(void) {
    env = anyfpu_env_new(ANYFPU_CHIP_SSE);
    /* 1 + 2^-24 + 2^-76: by way of a double it would tie, and round down. */
    anyfpu_number small = anyfpu_f64_number(F64(0x3E70000000000001));
    assert(anyfpu_f32_round(anyfpu_add(anyfpu_f32_number(one), small, &env), &env).bits == one.bits + 1);
    assert(take_flags() == ANYFPU_FLAG_INEXACT);

    anyfpu_unrounded x = anyfpu_div(anyfpu_f32_number(one), anyfpu_f32_number(three), &env);
    assert(x.kind == ANYFPU_CLASS_NORMAL && x.exp == -2 && x.sig_high == 0xAAAAAAAAAAAAAAAA && x.sticky && !env.flags);
    x.exp = INT32_MAX;
    assert(anyfpu_f32_round(x, &env).bits == 0x7F800000 && take_flags() == (ANYFPU_FLAG_OVERFLOW | ANYFPU_FLAG_INEXACT));
    x.exp = INT32_MIN;
    assert(anyfpu_f32_round(x, &env).bits == 0 && take_flags() == (ANYFPU_FLAG_UNDERFLOW | ANYFPU_FLAG_INEXACT));

    anyfpu_quotient n;
    anyfpu_number a = anyfpu_f32_number(seven), b = anyfpu_f16_number((anyfpu_f16){0x4000});
    assert(anyfpu_f16_round(anyfpu_remainder(a, b, &n, &env), &env).bits == 0xBC00 && n.magnitude == 4);
    assert(anyfpu_f16_round(anyfpu_truncating_remainder(a, b, NULL, &env), &env).bits == 0x3C00);
    env.precision = ANYFPU_PRECISION_SINGLE;
    assert(anyfpu_f80m_round(anyfpu_convert(small, &env), &env).sig == UINT64_C(1) << 63);
}

/* Random bytes, with the top ones often those of 1.0 so that results are in range. */
static void fill(void *element, size_t bytes, unsigned top) {
    unsigned char *byte = element;
    for (size_t i = 0; i < bytes; i++) byte[i] = random_below(256);
    if (random_below(8)) byte[bytes - 1] = top, byte[bytes - 2] |= 0xF0;
    if (!random_below(16)) byte[bytes - 1] = byte[bytes - 2] = random_below(2) ? 0 : 0xFF;
}

/* Under any host state, a batch gives what the scalar function gives under the default one. Arrays
 * start at any address that C allows. */
#define LANES 70
#define BATCH(f, bytes, op, BATCH_OPERANDS, SCALAR_OPERANDS)                                       \
    for (int round = 0; round < 200; round++) {                                                    \
        static uint64_t space[4][2 * LANES + 2] __attribute__((aligned(16)));                      \
        unsigned shift = random_below(2), host = random_below(HOST_STATES);                        \
        anyfpu_##f *a = (void *)&space[0][shift], *b = (void *)space[1], *c = (void *)space[2];    \
        anyfpu_##f *result = random_below(3) ? (void *)&space[3][shift] : a, expected[LANES];      \
        uint32_t flags[LANES], expected_flags[LANES], all = 0, *wanted = random_below(2) ? flags : NULL; \
        size_t count = random_below(LANES);                                                        \
        env = anyfpu_env_new(random_below(4));                                                     \
        env.rounding = random_below(6);                                                            \
        for (size_t i = 0; i < count; i++) {                                                       \
            fill(&a[i], bytes, 0x3F), fill(&b[i], bytes, 0xBF), fill(&c[i], bytes, 0x3F);          \
            expected[i] = anyfpu_##f##_##op SCALAR_OPERANDS;                                       \
            all |= expected_flags[i] = take_flags();                                               \
        }                                                                                          \
        enter_host_state(host);                                                                    \
        anyfpu_status status = anyfpu_##f##_##op##_batch BATCH_OPERANDS;                           \
        leave_host_state(host, #f "_" #op "_batch");                                               \
        assert(status == ANYFPU_OK && env.flags == all);                                           \
        for (size_t i = 0; i < count; i++)                                                         \
            assert(!memcmp(&result[i], &expected[i], bytes) && (!wanted || flags[i] == expected_flags[i])); \
    }
#define BINARY_BATCH(f, bytes, op) BATCH(f, bytes, op, (count, result, a, b, wanted, &env), (a[i], b[i], &env))
#define BATCHES(f, bytes)                                                                          \
    BINARY_BATCH(f, bytes, add) BINARY_BATCH(f, bytes, sub) BINARY_BATCH(f, bytes, mul) BINARY_BATCH(f, bytes, div) \
    BATCH(f, bytes, sqrt, (count, result, a, wanted, &env), (a[i], &env))                          \
    BATCH(f, bytes, mul_add, (count, result, a, b, c, wanted, &env), (a[i], b[i], c[i], &env))

static void batches(void) {
    BATCHES(f16, 2) BATCHES(bf16, 2) BATCHES(f32, 4) BATCHES(f64, 8)
    BATCHES(f80, 10) BATCHES(f80m, 10) BATCHES(f128, 16)
}

static void refusals(void) {
    const uint32_t bad = ANYFPU_FLAG_BAD_ARGUMENT;
    assert(anyfpu_f32_add(one, one, NULL).bits == UINT32_MAX && !anyfpu_f32_equals(one, one, NULL));
    env = anyfpu_env_new(99);
    assert(take_flags() == bad && anyfpu_f32_add(one, one, &env).bits == UINT32_MAX && take_flags() == bad);

    /* Every value of every byte, from the rounding mode to the last reserved one. */
    static const int counts[19] = {6, 5, 32, 2, 3, 2, 2, 5, 3, 4, 2, 2, 2, 1, 1, 1, 1, 1, 1};
    for (int byte = 0; byte < 19; byte++)
        for (int value = 0; value < 256; value++) {
            env = anyfpu_env_new(ANYFPU_CHIP_X87);
            ((unsigned char *)&env)[offsetof(anyfpu_env, rounding) + byte] = value;
            bool valid = value < counts[byte];
            assert(anyfpu_f32_mul(one, three, &env).bits == (valid ? three.bits : UINT32_MAX));
            assert(take_flags() == (valid ? 0 : bad));
            assert(anyfpu_f32_to_i32(three, 0, true, &env) == (valid ? 3 : -1) && take_flags() == (valid ? 0 : bad));
            assert(!anyfpu_env_bad_field(&env) == valid);
        }
    assert(!strcmp(anyfpu_env_bad_field(&env), "rules.reserved") && !strcmp(anyfpu_env_bad_field(NULL), "env"));
    env.rules.fma_nans = 3;
    assert(!strcmp(anyfpu_env_bad_field(&env), "rules.fma_nans"));

    anyfpu_f32 v[4] = {one, one, one, one};
    assert(anyfpu_f32_sqrt_batch(2, v, v, NULL, &env) == ANYFPU_ERROR_BAD_ENV);
    env = anyfpu_env_new(ANYFPU_CHIP_ARM);
    assert(anyfpu_f32_to_i32(quiet_nan, 6, true, &env) == -1 && take_flags() == bad);
    assert(anyfpu_f32_min(one, one, 3, &env).bits == UINT32_MAX && take_flags() == bad);
    for (anyfpu_format format = ANYFPU_FORMAT_NONE; format <= 8; format += 8) {
        anyfpu_unrounded refused = anyfpu_sqrt((anyfpu_number){format, 0, 0}, &env);
        assert(take_flags() == bad && anyfpu_f32_round(refused, &env).bits == UINT32_MAX && take_flags() == bad);
    }
    assert(anyfpu_f32_add_batch(0, NULL, NULL, NULL, NULL, &env) == ANYFPU_OK && !env.flags);
    assert(anyfpu_f32_add_batch(2, v, v, NULL, NULL, &env) == ANYFPU_ERROR_NULL_POINTER && take_flags() == bad);
    assert(anyfpu_f32_add_batch(2, v, v, v, NULL, NULL) == ANYFPU_ERROR_NULL_POINTER);
    assert(anyfpu_f32_add_batch(2, v, v, v + 1, NULL, &env) == ANYFPU_ERROR_OVERLAP);
    assert(anyfpu_f32_add_batch(2, v, v + 2, v + 2, &v[2].bits, &env) == ANYFPU_ERROR_OVERLAP);
    assert(anyfpu_f32_add_batch(1, v, v, v, &env.flags, &env) == ANYFPU_ERROR_OVERLAP);
    assert(anyfpu_f32_add_batch(SIZE_MAX, v, v, v, NULL, &env) == ANYFPU_ERROR_OUT_OF_RANGE);
    assert(anyfpu_f32_add_batch(1, v, v, (void *)((char *)v + 9), NULL, &env) == ANYFPU_ERROR_MISALIGNED);
    for (int i = 0; i < 4; i++) assert(v[i].bits == one.bits);
    assert(strstr(anyfpu_status_text(ANYFPU_ERROR_OVERLAP), "overlaps") && strstr(anyfpu_status_text(99), "unknown"));
}

static void functions_and_text(void) {
    env = anyfpu_env_new(ANYFPU_CHIP_ARM);
    assert(anyfpu_f64_unary(ANYFPU_MATH_SIN, F64(0x3FF0000000000000), &env).bits == 0x3FEAED548F090CEE);
    assert(take_flags() == ANYFPU_FLAG_INEXACT);
    assert(anyfpu_f32_powi(minus_two, -3, &env).bits == 0xBE000000 && !take_flags());
    assert(anyfpu_f32_unary(99, one, &env).bits == UINT32_MAX && take_flags() == ANYFPU_FLAG_BAD_ARGUMENT);

    anyfpu_f64 tenth;
    env.rounding = ANYFPU_ROUND_TOWARD_ZERO;
    assert(anyfpu_f64_parse("0.1", 3, &tenth, NULL, &env) == ANYFPU_OK && tenth.bits == 0x3FB9999999999999);
    assert(take_flags() == ANYFPU_FLAG_INEXACT);
    assert(anyfpu_f64_parse(NULL, 0, &tenth, NULL, &env) == ANYFPU_ERROR_NOT_A_NUMBER);

    char text[ANYFPU_TEXT_SIZE];
    assert(anyfpu_f32_print(three, ANYFPU_NOTATION_FIXED, 1, text, 4, &env) == ANYFPU_OK && !strcmp(text, "3.0"));
    assert(anyfpu_f32_print(three, ANYFPU_NOTATION_FIXED, 1, text, 3, &env) == ANYFPU_ERROR_BUFFER_TOO_SMALL);
    assert(anyfpu_f32_print(three, ANYFPU_NOTATION_FIXED, 1, NULL, 0, &env) == ANYFPU_ERROR_BUFFER_TOO_SMALL);

    /* The longest texts fit and parse back: negative, with every bit used, near each end and a NaN. */
    env.rounding = ANYFPU_ROUND_NEAREST_EVEN;
    const uint64_t highs[] = {0x8001FFFFFFFFFFFF, 0xFFFEFFFFFFFFFFFF, 0xFFFF7FFFFFFFFFFF};
    for (int i = 0; i < 6; i++) {
        anyfpu_f128 x = {.high = highs[i / 2], .low = UINT64_MAX}, back;
        anyfpu_notation notation = i % 2 ? ANYFPU_NOTATION_HEXADECIMAL : ANYFPU_NOTATION_SCIENTIFIC;
        assert(anyfpu_f128_print(x, notation, -1, text, sizeof text, &env) == ANYFPU_OK);
        assert(anyfpu_f128_parse(text, strlen(text), &back, NULL, &env) == ANYFPU_OK);
        assert(back.high == x.high && back.low == x.low);
    }
}

int main(void) {
    for (unsigned host = 0; host < HOST_STATES; host++) {
        enter_host_state(host);
        known_answers();
        modes_and_rules();
        mixed_formats();
        functions_and_text();
        leave_host_state(host, "a scalar function");
    }
    batches();
    refusals();
    assert(!strcmp(anyfpu_version(), VERSION));
    return 0;
}
