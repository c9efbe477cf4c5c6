/* The old ABI's system calls and structures, which no C library of today uses. */
#include "show.h"

/* Only ARM state has room for the number in the instruction. */
#pragma GCC target("arm")

#define OLD(number, ...)                                                        \
  ({                                                                            \
    long arguments_[6] = {__VA_ARGS__};                                         \
    asm volatile("ldm %0, {r0-r5}; swi 0x900000 + " #number "; str r0, [%0]"    \
                 : : "r"(arguments_) : "r0", "r1", "r2", "r3", "r4", "r5", "memory"); \
    arguments_[0];                                                              \
  })

static unsigned words[64];
static volatile int caught;

static void catch(int number) { caught = number; }

/* Prints the words of a structure that do not vary from run to run. */
static void dump(const char *wanted) {
  for (int i = 0; wanted[i]; i++)
    if (wanted[i] == 'x') printf(" %d:%x", i, words[i]);
  puts("");
  memset(words, 0xff, sizeof words);
}

int main(void) {
  long file = OLD(5, (long)"old", O_RDWR | O_CREAT, 0640), buffer = (long)words;
  SHOW(OLD(4, file, (long)"0123456789", 10));
  SHOW(OLD(19, file, -3, SEEK_END));
  SHOW(OLD(113, 0x900000 + 3, file, buffer, 100));
  /* 64-bit arguments take the next two registers, aligned or not. */
  SHOW(OLD(180, file, buffer, 100, 4, 0));
  SHOW(OLD(194, file, 5, 1));
  SHOW(OLD(140, file, 0, 0, buffer, SEEK_END));
  dump("xx");
  SHOW(futimens(file, (struct timespec[]){{11, 0}, {22, 0}}));
  SHOW(OLD(197, file, buffer));
  dump("xx..xxxxxx.xxx..x.x.....x");
  SHOW(OLD(93, file, 10));
  SHOW(futimens(file, (struct timespec[]){{33, 0}, {44, 0}}));
  SHOW(OLD(106, (long)"old", buffer));
  dump("..xxxxx.x.x.....x");
  long mapping[] = {0, 4096, PROT_READ, MAP_PRIVATE, file, 0};
  puts((char *)OLD(90, (long)mapping));
  SHOW(OLD(141, OLD(5, (long)".", O_RDONLY | O_DIRECTORY), buffer, sizeof words));
  SHOW(labs(OLD(13, 0) - time(NULL)) < 10);

  long action[] = {(long)catch, 0, 0, 0}, mask = 1 << (SIGUSR1 - 1);
  SHOW(OLD(67, SIGUSR1, (long)action, 0));
  SHOW(OLD(126, SIG_BLOCK, (long)&mask, 0));
  SHOW(OLD(37, OLD(20, 0), SIGUSR1));
  SHOW(OLD(73, buffer) + words[0] + caught);
  SHOW(OLD(126, SIG_UNBLOCK, (long)&mask, 0));
  SHOW(caught);
}
