/* Berkeley SoftFloat and TestFloat's case generators, from the shared library that xtask builds.
 * They are found by name at run time, since the drop-in has the same names. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 bits;

static void *berkeley_library;

static void *berkeley(const char *name) {
    void *address = dlsym(berkeley_library, name);
    if (!address) exit((printf("Berkeley has no %s\n", name), 1));
    return address;
}

static void open_berkeley(const char *path) {
    berkeley_library = dlopen(path, RTLD_NOW);
    if (!berkeley_library) exit((puts(dlerror()), 1));
}

/* TestFloat's level 1 cases for a function of `arity` operands of one type. */
struct cases {
    int arity;
    size_t size;
    void (*next)(void);
    const bool *done;
    const void *operands[3];
};

static void *generator(const char *type, int letters, const char *from, const char *suffix) {
    char name[64];
    snprintf(name, sizeof name, "genCases_%s_%.*s%s", type, letters, from, suffix);
    return berkeley(name);
}

static struct cases start_cases(const char *type, size_t size, int arity) {
    struct cases cases = {arity, size, generator(type, arity, "abc", "_next"), berkeley("genCases_done"), {0}};
    for (int i = 0; i < arity; i++) cases.operands[i] = generator(type, 1, &"abc"[i], "");
    ((void (*)(int))berkeley("genCases_setLevel"))(1);
    ((void (*)(void))generator(type, arity, "abc", "_init"))();
    return cases;
}

/* Moves on by `stride` cases. False at the end. */
static bool next_case(const struct cases *cases, int stride, bits operands[3]) {
    while (stride--) {
        if (*cases->done) return false;
        cases->next();
    }
    for (int i = 0; i < cases->arity; i++) {
        operands[i] = 0;
        memcpy(&operands[i], cases->operands[i], cases->size);
    }
    return true;
}

static void show(const char *label, bits value) {
    printf(" %s %016lX%016lX", label, (uint64_t)(value >> 64), (uint64_t)value);
}
