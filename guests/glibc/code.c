/* Code that is written while the program runs. */
#include "show.h"

enum { MOV_R0 = 0xe3a00000, ADD_R0 = 0xe2800000, BX_LR = 0xe12fff1e };
static unsigned *code;

static int run(int start, int argument) {
  __builtin___clear_cache(code, code + 1024);
  return ((int (*)(int))(code + start))(argument);
}

static __attribute__((noipa)) int apply(int (*function)(int), int x) { return function(x); }

/* GCC builds a trampoline on the stack for a nested function. */
static __attribute__((noipa)) int nested(int offset) {
  int add(int x) { return x + offset; }
  return apply(add, 1);
}

int main(void) {
  code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int sum = 0;
  for (int i = 0; i < 2000; i++) {
    code[0] = MOV_R0 | (i & 255), code[1] = ADD_R0 | (i >> 8), code[2] = BX_LR;
    sum += run(0, 0);
  }
  SHOW(sum);

  /* A constant beside the code: ldr r0, [pc]. */
  code[0] = 0xe59f0000, code[1] = BX_LR;
  for (int i = 0; i < 2; i++) {
    mprotect(code, 4096, PROT_READ | PROT_WRITE);
    code[2] = 1000 + i;
    mprotect(code, 4096, PROT_READ | PROT_EXEC);
    SHOW(run(0, 0));
  }

  /* Code that arrives by a new mapping, and by read. */
  mmap(code, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  code[0] = MOV_R0 | 5, code[1] = BX_LR;
  SHOW(run(0, 0));
  int ends[2];
  SHOW(pipe(ends) + write(ends[1], &(unsigned){MOV_R0 | 6}, 4));
  SHOW(read(ends[0], code, 4));
  SHOW(run(0, 0));

  /* A function that rewrites the one it then jumps to: str r0, [pc, #24]; b code + 8. */
  code[0] = 0xe58f0018, code[1] = 0xea000005, code[8] = MOV_R0, code[9] = BX_LR;
  for (int i = 7; i < 10; i++) SHOW(run(0, MOV_R0 | i));

  for (int i = 0; i < 3; i++) SHOW(nested(10 * i));
}
