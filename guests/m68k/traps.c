/* Signals from the CPU and the FPU. It checks itself: QEMU has no floating-point traps, so what it
   expects is from Motorola's manuals and from trap_c and signal.c in Linux's arch/m68k/kernel. */
#define _GNU_SOURCE
#include <assert.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <ucontext.h>

static volatile int number, code, length, ticks;
static void *volatile address, *volatile resumed;

static void note(int signal, siginfo_t *info, void *context) {
  mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
  number = signal, code = info->si_code, address = info->si_addr;
  resumed = (void *)state->gregs[R_PC];
  state->gregs[R_PC] += length;
  state->fpregs.f_pcr &= ~0xff00;
}

/* Runs `before` and then `text`, which must raise the signal. The handler returns to `text` itself
   if `at` is 1, and to what follows if it is 2; it then skips `skip` bytes. */
#define EXPECT(before, text, signal, si_code, at, skip)                                        \
  ({                                                                                           \
    void *start, *place;                                                                       \
    number = 0, length = skip;                                                                 \
    asm volatile("lea (1f,%%pc),%0; lea (" #at "f,%%pc),%1;" before "; 1: " text "; 2:"        \
                 : "=a"(start), "=a"(place) : : "d0", "d1", "fp0", "cc", "memory");            \
    assert(number == signal && code == si_code && address == start && resumed == place);       \
  })
#define ENABLE(bits) "fmove.l #" #bits ",%%fpcr;"

static void cpu(void) {
  EXPECT("", "illegal", SIGILL, ILL_ILLOPC, 1, 2);
  EXPECT("", ".word 0xa9f0", SIGILL, ILL_ILLOPC, 1, 2);
  EXPECT("", "move.w %%sr,%%d0", SIGILL, ILL_PRVOPC, 1, 2);
  EXPECT("", "fsave (%%sp)", SIGILL, ILL_PRVOPC, 1, 2);
  EXPECT("", "trap #3", SIGILL, ILL_ILLTRP, 2, 0);
  EXPECT("", "trap #15", SIGTRAP, TRAP_BRKPT, 2, 0);
  EXPECT("moveq #0,%%d0", "divs.l %%d0,%%d1", SIGFPE, FPE_INTDIV, 2, 0);
  EXPECT("", "divu.w #0,%%d1", SIGFPE, FPE_INTDIV, 2, 0);
  EXPECT("moveq #9,%%d0", "chk.w #5,%%d0", SIGFPE, FPE_INTOVF, 2, 0);
  EXPECT("moveq #0,%%d0", "trapeq.w #1", SIGFPE, FPE_INTOVF, 2, 0);
  EXPECT("ftst.b #0", "ftrapeq", SIGFPE, FPE_INTOVF, 2, 0);
}

/* An operation's trap waits for the next instruction; a store's comes at once. */
static void fpu(void) {
  EXPECT(ENABLE(0x0400) "fmove.b #1,%%fp0; fdiv.b #0,%%fp0", "fnop", SIGFPE, FPE_FLTDIV, 1, 0);
  EXPECT(ENABLE(0x2000) "fsqrt.b #-1,%%fp0", "fneg.x %%fp0", SIGFPE, FPE_FLTINV, 1, 0);
  EXPECT(ENABLE(0x0200) "fsqrt.b #2,%%fp0", "fnop", SIGFPE, FPE_FLTRES, 1, 0);
  EXPECT(ENABLE(0x1000) "ftentox.b #99,%%fp0", "fmove.s %%fp0,%%d0", SIGFPE, FPE_FLTOVF, 2, 0);
  EXPECT(ENABLE(0x0800) "ftentox.b #-99,%%fp0", "fmove.s %%fp0,%%d0", SIGFPE, FPE_FLTUND, 2, 0);
  EXPECT("fsqrt.b #-1,%%fp0; ftst.x %%fp0;" ENABLE(0x8000), "fsgt %%d0", SIGFPE, FPE_FLTINV, 1, 0);
}

static void disturb(int signal) {
  volatile double x = 1, zero = 0;
  fesetround(FE_UPWARD);
  x = x / 3 / zero;
  ticks++;
}

static void disturb_with_info(int signal, siginfo_t *info, void *context) { disturb(signal); }

static __attribute__((noipa)) long double harmonic(void) {
  long double sum = 0;
  for (int i = 1; i < 20000; i++) sum += 1.0L / i;
  return sum;
}

/* Both kinds of frame keep the FPU's state. */
static void frames(void) {
  long double expected = harmonic();
  for (int with_info = 0; with_info < 2; with_info++) {
    struct sigaction plain = {.sa_handler = disturb};
    struct sigaction rich = {.sa_sigaction = disturb_with_info, .sa_flags = SA_SIGINFO};
    sigaction(SIGALRM, with_info ? &rich : &plain, NULL);
    feclearexcept(FE_ALL_EXCEPT);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (ticks = 0; ticks < 20;) assert(harmonic() == expected);
    assert(fetestexcept(FE_ALL_EXCEPT) == FE_INEXACT);
  }
  setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
}

int main(void) {
  struct sigaction action = {.sa_sigaction = note, .sa_flags = SA_SIGINFO};
  sigaction(SIGILL, &action, NULL), sigaction(SIGTRAP, &action, NULL), sigaction(SIGFPE, &action, NULL);
  cpu();
  fpu();
  frames();
  puts("as expected");
}
