/* Timed loops over glibc's conversions. Each number has 16 bytes, and each line ends in a NUL. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

#define CONVERSIONS(bits, T, strto, print)                                                    \
    void parse_##bits(const char *const *texts, __int128 *numbers, size_t count)              \
    {                                                                                         \
        for (size_t i = 0; i < count; i++)                                                    \
            __builtin_memcpy(&numbers[i], &(T){strto(texts[i], NULL)}, bits / 8);             \
    }                                                                                         \
    void print_##bits(const char *format, const __int128 *numbers, size_t count, char *lines, \
                      size_t size)                                                            \
    {                                                                                         \
        for (size_t i = 0; i < count; i++) {                                                  \
            T x;                                                                              \
            __builtin_memcpy(&x, &numbers[i], sizeof x);                                      \
            size_t used = print(lines, size, format, x) + 1;                                  \
            if (used > size)                                                                  \
                abort();                                                                      \
            lines += used, size -= used;                                                      \
        }                                                                                     \
    }

CONVERSIONS(32, float, strtof, snprintf)
CONVERSIONS(64, double, strtod, snprintf)
CONVERSIONS(80, long double, strtold, snprintf)
CONVERSIONS(128, _Float128, strtof128, strfromf128)
