/* Runs one routine over many cases, on a CPU that Unicorn emulates.
 *
 *     emulate CPU IMAGE DRIVER ROUTINE STRIDE [count] < operands > results
 *
 * IMAGE is a flat binary. DRIVER and ROUTINE are addresses in it; the first is called as
 * driver(routine, operands, results, cases). Each case has STRIDE bytes of operands and gets 32 of
 * results. With `count`, the output is the number of instructions that ran. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicorn/unicorn.h>

enum { STOP = 0x1000, CODE = 0x10000, STACK = 0x100000, RESULTS = 0x200000, END = 0x300000 };
enum { OPERANDS = STACK, BATCH = 8192, RESULT_SIZE = 32 };

static const struct {
  const char *name;
  uc_arch arch;
  uc_mode mode;
  int model;
} cpus[] = {
    {"cortex-m0", UC_ARCH_ARM, UC_MODE_THUMB, UC_CPU_ARM_CORTEX_M0},
    {"cortex-m3", UC_ARCH_ARM, UC_MODE_THUMB, UC_CPU_ARM_CORTEX_M3},
    {"cortex-m4", UC_ARCH_ARM, UC_MODE_THUMB, UC_CPU_ARM_CORTEX_M4},
    {"ti925t", UC_ARCH_ARM, UC_MODE_ARM, UC_CPU_ARM_TI925T},
    {"sa1100", UC_ARCH_ARM, UC_MODE_ARM, UC_CPU_ARM_SA1100},
    {"sifive-e31", UC_ARCH_RISCV, UC_MODE_RISCV32, UC_CPU_RISCV32_SIFIVE_E31},
};

/* Four arguments, the stack pointer and the return address. */
static const int arm[] = {UC_ARM_REG_R0, UC_ARM_REG_R1, UC_ARM_REG_R2,
                          UC_ARM_REG_R3, UC_ARM_REG_SP, UC_ARM_REG_LR};
static const int riscv[] = {UC_RISCV_REG_A0, UC_RISCV_REG_A1, UC_RISCV_REG_A2,
                            UC_RISCV_REG_A3, UC_RISCV_REG_SP, UC_RISCV_REG_RA};

static _Alignas(4096) char memory[END];

static void fail(const char *cause) {
  fprintf(stderr, "%s\n", cause);
  exit(1);
}

static void check(uc_err error) {
  if (error) fail(uc_strerror(error));
}

static void tally(uc_engine *uc, uint64_t address, uint32_t size, void *count) {
  (void)uc, (void)address, (void)size;
  ++*(unsigned long *)count;
}

int main(int argc, char **argv) {
  if (argc < 6) fail("too few arguments");
  size_t cpu = 0;
  while (strcmp(cpus[cpu].name, argv[1]))
    if (++cpu == sizeof cpus / sizeof *cpus) fail("unknown CPU");
  FILE *image = fopen(argv[2], "rb");
  if (!image || !fread(memory + CODE, 1, STACK - CODE, image)) fail("cannot read the image");
  uint32_t driver = atol(argv[3]), routine = atol(argv[4]), stride = atol(argv[5]);
  int counting = argc > 6;

  uc_engine *uc;
  uc_hook hook;
  unsigned long count = 0;
  check(uc_open(cpus[cpu].arch, cpus[cpu].mode, &uc));
  check(uc_ctl_set_cpu_model(uc, cpus[cpu].model));
  check(uc_mem_map_ptr(uc, 0, END, UC_PROT_ALL, memory));
  if (counting) check(uc_hook_add(uc, &hook, UC_HOOK_CODE, tally, &count, CODE, STACK));

  const int *registers = cpus[cpu].arch == UC_ARCH_ARM ? arm : riscv;
  for (uint32_t cases; (cases = fread(memory + OPERANDS, stride, BATCH, stdin));) {
    uint32_t values[] = {routine, OPERANDS, RESULTS, cases, STACK, STOP | (driver & 1)};
    for (int i = 0; i < 6; i++) check(uc_reg_write(uc, registers[i], &values[i]));
    check(uc_emu_start(uc, driver, STOP, 0, 0));
    if (!counting) fwrite(memory + RESULTS, RESULT_SIZE, cases, stdout);
  }
  if (counting) printf("%lu", count);
  return 0;
}
