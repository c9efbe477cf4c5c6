/* Every function of the drop-in against Berkeley's own, on TestFloat's cases: all result bits and
 * flags, under each host state.
 *
 * usage: softfloat_compare BERKELEY.so RULES all|sample|brief */
#include "berkeley.h"
#include "host_state.h"
#include "random.h"
#include <softfloat.h>

/* For each of Berkeley's names of a type: the C type, the type's generator, its meaningful bytes. */
#define TYPE(name, c_type, generated_as, bytes)                                                    \
    typedef c_type name##_type;                                                                    \
    static const char name##_cases[] __attribute__((unused)) = generated_as;                       \
    enum { name##_size = bytes };
TYPE(f16, float16_t, "f16", 2)
TYPE(f32, float32_t, "f32", 4)
TYPE(f64, float64_t, "f64", 8)
TYPE(extF80, extFloat80_t, "extF80", 10)
TYPE(extF80M, extFloat80_t, "extF80", 10)
TYPE(f128, float128_t, "f128", 16)
TYPE(f128M, float128_t, "f128", 16)
TYPE(i32, int32_t, "i32", 4)
TYPE(ui32, uint32_t, "ui32", 4)
TYPE(i64, int64_t, "i64", 8)
TYPE(ui64, uint64_t, "ui64", 8)
/* Any integer or truth value that is returned, whole. */
TYPE(integer, int64_t, "", 8)

struct function {
    const char *name, *cases;
    size_t size;
    int arity;
    bool gives_extended;
    void *ours;
    bits (*call)(void *address, const bits *operands, uint_fast8_t mode, bool exact);
};
static struct function functions[400];
static int function_count;

/* How an operand goes in, and how a result comes out. */
#define VALUE(x) x
#define POINTER(x) &x
#define RETURNED(...) result = function(__VA_ARGS__)
#define STORED(...) function(__VA_ARGS__, &result)

#define FUNCTION(name, arity, in, out, GIVEN, ...)                                                 \
    static bits call_##name(void *address, const bits *operands, uint_fast8_t mode, bool exact) {  \
        __typeof__(name) *function = address;                                                      \
        in##_type a, b, c;                                                                         \
        out##_type result;                                                                         \
        bits result_bits = 0;                                                                      \
        memcpy(&a, &operands[0], sizeof a);                                                        \
        memcpy(&b, &operands[1], sizeof b);                                                        \
        memcpy(&c, &operands[2], sizeof c);                                                        \
        GIVEN(__VA_ARGS__);                                                                        \
        memcpy(&result_bits, &result, out##_size);                                                 \
        return result_bits;                                                                        \
    }                                                                                              \
    __attribute__((constructor)) static void list_##name(void) {                                   \
        functions[function_count++] = (struct function){                                           \
            #name, in##_cases, in##_size, arity, out##_size == 10, name, call_##name};             \
    }

#define INTEGER(f, IN, OUT, i)                                                                     \
    FUNCTION(i##_to_##f, 1, i, f, OUT, a)                                                          \
    FUNCTION(f##_to_##i, 1, f, integer, RETURNED, IN(a), mode, exact)                              \
    FUNCTION(f##_to_##i##_r_minMag, 1, f, integer, RETURNED, IN(a), exact)
#define BINARY(name, f, IN, out, OUT) FUNCTION(name, 2, f, out, OUT, IN(a), IN(b))
#define FORMAT(f, IN, OUT)                                                                         \
    BINARY(f##_add, f, IN, f, OUT) BINARY(f##_sub, f, IN, f, OUT) BINARY(f##_mul, f, IN, f, OUT)   \
    BINARY(f##_div, f, IN, f, OUT) BINARY(f##_rem, f, IN, f, OUT)                                  \
    BINARY(f##_eq, f, IN, integer, RETURNED) BINARY(f##_eq_signaling, f, IN, integer, RETURNED)    \
    BINARY(f##_le, f, IN, integer, RETURNED) BINARY(f##_le_quiet, f, IN, integer, RETURNED)        \
    BINARY(f##_lt, f, IN, integer, RETURNED) BINARY(f##_lt_quiet, f, IN, integer, RETURNED)        \
    FUNCTION(f##_sqrt, 1, f, f, OUT, IN(a))                                                        \
    FUNCTION(f##_roundToInt, 1, f, f, OUT, IN(a), mode, exact)                                     \
    FUNCTION(f##_isSignalingNaN, 1, f, integer, RETURNED, IN(a))                                   \
    INTEGER(f, IN, OUT, i32) INTEGER(f, IN, OUT, ui32) INTEGER(f, IN, OUT, i64) INTEGER(f, IN, OUT, ui64)
#define FUSED(f, IN, OUT) FORMAT(f, IN, OUT) FUNCTION(f##_mulAdd, 3, f, f, OUT, IN(a), IN(b), IN(c))
#define BOTH_WAYS(f, F_IN, F_OUT, g, G_IN, G_OUT)                                                  \
    FUNCTION(f##_to_##g, 1, f, g, G_OUT, F_IN(a)) FUNCTION(g##_to_##f, 1, g, f, F_OUT, G_IN(a))
#define BY_VALUE(f, g) BOTH_WAYS(f, VALUE, RETURNED, g, VALUE, RETURNED)
#define WIDE(f)                                                                                    \
    BY_VALUE(f, extF80) BOTH_WAYS(f, VALUE, RETURNED, extF80M, POINTER, STORED)                    \
    BY_VALUE(f, f128) BOTH_WAYS(f, VALUE, RETURNED, f128M, POINTER, STORED)

FUSED(f16, VALUE, RETURNED)
FUSED(f32, VALUE, RETURNED)
FUSED(f64, VALUE, RETURNED)
FORMAT(extF80, VALUE, RETURNED)
FORMAT(extF80M, POINTER, STORED)
FUSED(f128, VALUE, RETURNED)
FUSED(f128M, POINTER, STORED)
BY_VALUE(f16, f32) BY_VALUE(f16, f64) BY_VALUE(f32, f64) BY_VALUE(extF80, f128)
WIDE(f16) WIDE(f32) WIDE(f64)
BOTH_WAYS(extF80M, POINTER, STORED, f128M, POINTER, STORED)

struct variables {
    uint_fast8_t *rounding, *tininess, *precision, *flags;
};

/* Rounding modes, tininess, precisions, `exact`. */
#define SETTINGS (6 * 2 * 3 * 2)

/* Calls a function in one of the settings. A `mode` argument differs from the variable. */
static bits call(const struct function *f, void *address, struct variables *v, const bits *operands,
                 unsigned setting, uint_fast8_t flags) {
    static const uint_fast8_t modes[] = {0, 1, 2, 3, 4, 6}, precisions[] = {32, 64, 80};
    *v->rounding = modes[setting % 6];
    *v->tininess = setting / 6 % 2;
    *v->precision = precisions[setting / 12 % 3];
    *v->flags = flags;
    return f->call(address, operands, modes[(setting + 1) % 6], setting / 36);
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    open_berkeley(argv[1]);
    const char *rules = argv[2];
    bool all = !strcmp(argv[3], "all"), brief = !strcmp(argv[3], "brief");
    struct variables ours = {&softfloat_roundingMode, &softfloat_detectTininess,
                             &extF80_roundingPrecision, &softfloat_exceptionFlags};
    struct variables theirs = {berkeley("softfloat_roundingMode"), berkeley("softfloat_detectTininess"),
                               berkeley("extF80_roundingPrecision"), berkeley("softfloat_exceptionFlags")};
    if (*ours.rounding != *theirs.rounding || *ours.tininess != *theirs.tininess ||
        *ours.precision != *theirs.precision || *ours.flags != *theirs.flags)
        return puts("the variables start with other values"), 1;

    long results = 0, failed = 0;
    for (const struct function *f = functions; f < functions + function_count; f++) {
        void *reference = berkeley(f->name);
        /* ARM-VFPv2/s_propagateNaNExtF80UI.c has `|` where it needs `|=`. */
        bool leaves_nans_signalling = !strcmp(rules, "ARM-VFPv2") && f->gives_extended;
        bool every_setting = all || (f->arity == 1 && !brief);
        struct cases cases = start_cases(f->cases, f->size, f->arity);
        bits operands[3] = {0};
        long differences = 0;
        int stride = all || f->arity < 3 ? 1 : 17;
        for (long left = brief ? 5000 : -1; left-- && next_case(&cases, stride, operands);)
            for (unsigned i = 0; i < (every_setting ? SETTINGS : 1); i++, results++) {
                unsigned setting = every_setting ? i : random_below(SETTINGS);
                unsigned host = random_below(HOST_STATES);
                uint_fast8_t flags = random_below(4) ? 0 : random_below(256);
                bits expected = call(f, reference, &theirs, operands, setting, flags);
                if (leaves_nans_signalling && (expected >> 64 & 0x7FFF) == 0x7FFF && expected << 65)
                    expected |= (bits)1 << 62;
                enter_host_state(host);
                bits result = call(f, f->ours, &ours, operands, setting, flags);
                leave_host_state(host, f->name);
                if ((result != expected || *ours.flags != *theirs.flags) && differences++ < 2) {
                    printf("%s %s, setting %u, MXCSR %04X:", rules, f->name, setting, host_states[host]);
                    for (int n = 0; n < f->arity; n++) show("of", operands[n]);
                    show("\n  ours", result);
                    show("Berkeley", expected);
                    printf(", flags %02X and %02X\n", *ours.flags, *theirs.flags);
                }
            }
        failed += differences;
    }
    printf("%s: %ld results, %ld differences\n", rules, results, failed);
    return failed != 0;
}
