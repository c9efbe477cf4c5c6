#include "show.h"
#include <setjmp.h>
#include <ucontext.h>

#ifdef __m68k__
#define RESULT "d0"
#define BREAKPOINT "trap #15"
#else
#define RESULT "r0"
#define BREAKPOINT "bkpt 0"
#endif

static sigjmp_buf escape;
static volatile double scratch;
static volatile int calls, last, code, on_alternate_stack;
static char *volatile address, *page;
static char alternate[32768];
static int ends[2];

static void count(int number) { calls++, last = number; }

static void feed(int number) { calls += write(ends[1], "x", 1); }

static void note(int number, siginfo_t *info, void *context) {
  char local;
  count(number);
  scratch = scratch / 3 + number;
  code = info->si_code, address = info->si_addr;
  on_alternate_stack = &local > alternate && &local < alternate + sizeof alternate;
}

static void leave(int number, siginfo_t *info, void *context) {
  note(number, info, context);
  siglongjmp(escape, 1);
}

static void unprotect(int number, siginfo_t *info, void *context) {
  note(number, info, context);
  mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

/* Stands in for the undefined instruction. */
static void emulate(int number, siginfo_t *info, void *context) {
  mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
#ifdef __m68k__
  state->gregs[R_D0] = *(unsigned *)state->gregs[R_PC] + (info->si_addr == (void *)state->gregs[R_PC]);
  state->gregs[R_PC] += 4;
#else
  state->arm_r0 = *(unsigned *)state->arm_pc + (info->si_addr == (void *)state->arm_pc);
  state->arm_pc += 4;
#endif
}

static void catch(int number, void (*handler)(int, siginfo_t *, void *), int flags) {
  sigaction(number, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags}, NULL);
}

static int recurse(int depth) {
  volatile char frame[512];
  frame[0] = depth;
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void faults(void) {
  page = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  catch(SIGSEGV, unprotect, 0);
  ((volatile char *)page)[100] = 7;
  SHOW(page[100] + 10 * code + 100 * (address - page));
  munmap(page + 4096, 4096);
  catch(SIGSEGV, leave, SA_ONSTACK);
  if (!sigsetjmp(escape, 1)) ((volatile char *)page)[5000];
  SHOW(code + 100 * (address - page));
#ifndef __m68k__ /* Its MMUs cannot forbid execution. */
  if (!sigsetjmp(escape, 1)) ((void (*)(void))page)();
  SHOW(code + 100 * (address - page));
#endif
  SHOW(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL));
  if (!sigsetjmp(escape, 1)) recurse(0);
  SHOW(last + 100 * on_alternate_stack);

  catch(SIGILL, emulate, 0);
  register unsigned result asm(RESULT);
#ifdef __m68k__
  asm volatile(".long 0x4afc1234" : "=r"(result));
#elif defined __thumb__
  asm volatile(".inst.w 0xf7f1a234" : "=r"(result));
#else
  asm volatile(".inst 0xe7f123f4" : "=r"(result));
#endif
  unsigned emulated = result;
  SHOW(emulated);
  catch(SIGFPE, leave, 0);
  volatile int zero = 0;
  if (!sigsetjmp(escape, 1)) zero = calls / zero;
  SHOW(last);
  catch(SIGTRAP, leave, 0);
  if (!sigsetjmp(escape, 1)) asm volatile(BREAKPOINT);
  SHOW(last);
}

static void masks(void) {
  sigset_t set, none, pending;
  sigemptyset(&none), sigemptyset(&set), sigaddset(&set, SIGUSR1), sigaddset(&set, SIGRTMIN + 3);
  signal(SIGUSR1, count), signal(SIGRTMIN + 3, count);
  calls = 0;
  sigprocmask(SIG_BLOCK, &set, NULL);
  for (int i = 0; i < 3; i++) raise(SIGUSR1), raise(SIGRTMIN + 3);
  SHOW(sigpending(&pending) + sigismember(&pending, SIGUSR1) + 10 * calls);
  sigprocmask(SIG_UNBLOCK, &set, NULL);
  SHOW(calls);
  sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGUSR1);
  SHOW(sigsuspend(&none));
  SHOW(sigprocmask(SIG_SETMASK, &none, &set) + sigismember(&set, SIGUSR1) + 10 * calls);
  catch(SIGUSR2, note, SA_RESETHAND);
  SHOW(raise(SIGUSR2) + code);
  SHOW(signal(SIGUSR2, SIG_IGN) == SIG_DFL);
  SHOW(raise(SIGUSR2) + raise(SIGCHLD));
  SHOW(signal(SIGKILL, count) == SIG_ERR);
}

static void timers(void) {
  struct itimerval often = {{0, 1000}, {0, 1000}}, never = {};
  char byte;
  catch(SIGALRM, note, 0);
  SHOW(pipe(ends));
  setitimer(ITIMER_REAL, &often, NULL);
  SHOW(pause());
  SHOW(read(ends[0], &byte, 1));
  SHOW(nanosleep(&(struct timespec){5, 0}, NULL));
  /* Interruptions must not disturb a computation. */
  unsigned long long hash = 1;
  for (unsigned i = 0; i < 3000000; i++) hash = hash * 6364136223846793005ULL + (hash >> 40 < i);
  SHOW(hash);
  double sum = 0;
  for (int i = 1; i < 300000; i++) sum += i % 3 ? 1e9 / i : -sum / 7;
  SHOW(sum * 1e6);
  for (calls = 0; calls < 3;) {}
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = feed, .sa_flags = SA_RESTART}, NULL);
  SHOW(read(ends[0], &byte, 1));
  setitimer(ITIMER_REAL, &never, NULL);
  SHOW(alarm(100) + alarm(0));
  signal(SIGPROF, count);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 2000}}, NULL);
  while (last != SIGPROF) {}
}

int main(void) {
  faults();
  masks();
  timers();
  fflush(stdout);
  abort();
}
