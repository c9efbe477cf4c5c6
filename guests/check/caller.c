/* Calls each function of library.c in a process of its own, and prints those that go wrong. */
#include "library.h"

int fork(void), wait(int *status), puts(const char *text);
void _exit(int status);

#define TRY(name, test)                                                                            \
    if (!fork()) _exit(!(test));                                                                   \
    wait(&status);                                                                                 \
    if (status) puts(name)

static double halve(double x) { return x / 2; }

/* A tail call, which touches none of the values that it passes. */
__attribute__((noinline)) double forward(double x) { return hand_on(x); }

int main(void) {
    int status;
    double x = 1.5;
    TRY("scale", scale(2.5, 3) == 7.5);
    TRY("blend", blend(1, 2, 3) == 7);
    TRY("fetch", (keep(4.5), ratio(1, 8), fetch() == 4.5));
    TRY("constant", constant() == 3.25);
    TRY("is_large", is_large(200) && !is_large(50));
    TRY("ratio", ratio(1, 4) == 0.25);
    TRY("hand_on", forward(4) == 8);
    TRY("make_pair", make_pair(7).y == -7);
    TRY("second", second((Pair){1, 2}) == 2);
    TRY("after_many", after_many(1, 2, 3, 4, 5) == 15);
    TRY("apply", apply(halve, 8) == 4);
    TRY("int_percent", int_percent(1, 4) == 25);
    TRY("int_length", int_length("four") == 4);
    TRY("int_double", (int_double(&x), x == 3));
    TRY("int_wide", int_wide(1LL << 40, 3) == 3LL << 40);
    TRY("int_variadic", int_variadic(2.5, 3.0) == 7.5);
    return 0;
}
