/* One function for each way that a value can cross a call. Those named int_* pass no float. */
#include <stdarg.h>

#include "library.h"

static volatile double kept;

double scale(double x, int n) { return x * n; }
float blend(float a, double b, float c) { return a + b * c; }
void keep(double x) { kept = x; }
double fetch(void) { return kept; }
double constant(void) { return 3.25; }
int is_large(double x) { return x > 100; }
double ratio(int a, int b) { return (double)a / b; }
double hand_on(double x) { return scale(x, 2); }
Pair make_pair(int n) { return (Pair){n, -n}; }
float second(Pair pair) { return pair.y; }
int after_many(int a, int b, int c, int d, double x) { return a + b + c + d + (int)x; }
int apply(double (*function)(double), int n) { return function(n); }

int int_percent(int a, int b) { return 100.0 * a / b; }
int int_length(const char *text) { return *text ? 1 + int_length(text + 1) : 0; }
void int_double(double *x) { *x *= 2; }
long long int_wide(long long a, int b) { return a * b; }

double int_variadic(double x, ...) {
    va_list rest;
    va_start(rest, x);
    x *= va_arg(rest, double);
    va_end(rest);
    return x;
}
