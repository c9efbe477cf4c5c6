/* An ARM for an FPU's callbacks. */
#include <stdbool.h>
#include <stdint.h>

/* Its memory repeats through the address space. */
struct arm {
    uint32_t r[16], nzcv, ram[16], faults, privileged;
};

#define ARM ((struct arm *)context)
static uint32_t get_register(void *context, uint32_t n) { return ARM->r[n]; }
static void set_register(void *context, uint32_t n, uint32_t value) { ARM->r[n] = value; }
static void set_flags(void *context, uint32_t nzcv) { ARM->nzcv = nzcv; }
static bool is_privileged(void *context) { return ARM->privileged; }

static bool read_word(void *context, uint32_t address, uint32_t *word) {
    *word = ARM->ram[address / 4 % 16];
    return !ARM->faults;
}

static bool write_word(void *context, uint32_t address, uint32_t word) {
    if (!ARM->faults) ARM->ram[address / 4 % 16] = word;
    return !ARM->faults;
}
