/* A seeded stream: Knuth's 64-bit linear congruential generator. */
#include <stdint.h>

static inline unsigned random_below(unsigned end) {
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 32) * end >> 32;
}
