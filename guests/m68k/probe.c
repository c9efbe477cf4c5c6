/* Looks for an FPU as old programs did: by trying an instruction. Debian's C library saves the
   FPU's registers just before it calls main, and in printf, so this runs as a constructor. */
#include <signal.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

static volatile int trapped;

static void skip(int number, siginfo_t *info, void *context) {
  trapped = 1;
  ((ucontext_t *)context)->uc_mcontext.gregs[R_PC] += 4;
}

#define RUNS(words) ({ trapped = 0; asm volatile(".word " words ::: "memory"); !trapped; })

static __attribute__((constructor)) void probe(void) {
  sigaction(SIGILL, &(struct sigaction){.sa_sigaction = skip, .sa_flags = SA_SIGINFO}, NULL);
  const char *found = !RUNS("0xf280, 0")        ? "no FPU\n"       /* fnop */
                      : RUNS("0xf200, 0x0044") ? "a 68040\n"      /* fdmove.x fp0,fp0 */
                                               : "a coprocessor\n";
  _exit(write(1, found, strlen(found)) < 0);
}

int main(void) { return 1; }
