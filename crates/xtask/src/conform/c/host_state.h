/* Floating-point states that an emulator may leave its x86-64 host thread in. */
#include <stdio.h>
#include <stdlib.h>
#include <xmmintrin.h>

static const unsigned host_states[] = {
    0x1F80, /* The default. */
    0x1FA0, /* With inexact raised, which lets the host's unit be used without trace. */
    0x3FA0, /* Rounding down, */
    0x5FA0, /* up */
    0x7FA0, /* and toward zero. */
    0x9FA0, /* Flush to zero. */
    0x1FE0, /* Denormals are zero. */
    0x0000, /* Every trap enabled. */
    0x0FA0, /* Only the trap on inexact. */
    0x1EA0, /* Only the trap on a denormal operand. */
    0xE040, /* All of it at once. */
};
#define HOST_STATES (sizeof host_states / sizeof *host_states)

static inline void enter_host_state(unsigned n) { _mm_setcsr(host_states[n % HOST_STATES]); }

/* Returns to the default, and fails unless `what` left the state as it was, flags included. */
static inline void leave_host_state(unsigned n, const char *what) {
    unsigned now = _mm_getcsr();
    _mm_setcsr(host_states[0]);
    if (now != host_states[n % HOST_STATES]) {
        printf("%s changed MXCSR from %04X to %04X\n", what, host_states[n % HOST_STATES], now);
        exit(1);
    }
}
