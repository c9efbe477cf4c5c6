/* Answers each line of input with glibc's conversion, on four lines: one for each rounding mode.
 *
 *   parse BITS TEXT          -> the encoding, the bytes used, overflow, underflow
 *   print BITS FORMAT RAW    -> the text
 *
 * BITS is 32, 64, 80 or 128, and encodings are 32 hexadecimal digits.
 */
#define _GNU_SOURCE
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

union number {
    uint64_t words[2];
    float f32;
    double f64;
    long double f80;
    _Float128 f128;
};

static void parse(int bits, const char *text)
{
    union number x = {{0, 0}};
    char *end;
    feclearexcept(FE_ALL_EXCEPT);
    switch (bits) {
    case 32: x.f32 = strtof(text, &end), x.words[0] &= UINT32_MAX, x.words[1] = 0; break;
    case 64: x.f64 = strtod(text, &end), x.words[1] = 0; break;
    case 80: x.f80 = strtold(text, &end), x.words[1] &= UINT16_MAX; break;
    default: x.f128 = strtof128(text, &end);
    }
    int raised = fetestexcept(FE_ALL_EXCEPT);
    printf("%016lx%016lx %td %d %d\n", x.words[1], x.words[0], end - text, !!(raised & FE_OVERFLOW),
           !!(raised & FE_UNDERFLOW));
}

static void print(int bits, const char *request)
{
    static char text[1 << 16];
    char format[32];
    union number x;
    if (sscanf(request, "%31s %16lx%16lx", format, &x.words[1], &x.words[0]) != 3)
        exit(2);
    switch (bits) {
    case 32: strfromf(text, sizeof text, format, x.f32); break;
    case 64: strfromd(text, sizeof text, format, x.f64); break;
    case 80: strfroml(text, sizeof text, format, x.f80); break;
    default: strfromf128(text, sizeof text, format, x.f128);
    }
    puts(text);
}

int main(void)
{
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    char *line = NULL;
    size_t size;
    while (getline(&line, &size, stdin) > 0) {
        char *rest;
        int bits = strtol(line + strlen("parse"), &rest, 10);
        for (int i = 0; i < 4; i++) {
            fesetround(modes[i]);
            (strncmp(line, "parse", 5) ? print : parse)(bits, rest + 1);
        }
    }
    return 0;
}
