/* Thread-local storage, the kernel's helpers, time, and a tour of the C library. */
#include "show.h"
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <sys/utsname.h>

static __thread int initialised = 42;
static __thread double zeroed[100];

static int ascending(const void *a, const void *b) { return *(int *)a - *(int *)b; }
static void goodbye(void) { puts("goodbye"); }

static void threads(void) {
  static int word = 5;
  static long long wide = 1LL << 40;
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  SHOW(++initialised + (zeroed[99] += 2));
  SHOW(__sync_val_compare_and_swap(&word, 4, 9) + __sync_bool_compare_and_swap(&word, 5, 7));
  SHOW(__sync_add_and_fetch(&word, 100));
  SHOW(__sync_bool_compare_and_swap(&wide, 0, 1));
  SHOW(__sync_add_and_fetch(&wide, 0xffffffffLL << 8));
  SHOW(pthread_mutex_lock(&mutex));
  SHOW(pthread_mutex_trylock(&mutex));
  SHOW(*(volatile int *)0xffff0ffc);
}

static void clocks(void) {
  struct timespec before, after;
  struct timeval day;
  struct rusage usage;
  struct tms ticks;
  SHOW(clock_gettime(CLOCK_MONOTONIC, &before) + usleep(20000));
  SHOW(clock_gettime(CLOCK_MONOTONIC, &after));
  SHOW((after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec - before.tv_nsec >= 20000000);
  SHOW(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &before, NULL));
  SHOW(gettimeofday(&day, NULL) + (labs(time(NULL) - day.tv_sec) < 10 && day.tv_sec > 1600000000));
  SHOW(nanosleep(&(struct timespec){0, 1000000000}, NULL));
  SHOW(clock_gettime(99, &after));
  SHOW(clock_getres(CLOCK_REALTIME, &after) + after.tv_nsec);
  SHOW(clock() > 0 && times(&ticks) != -1 && getrusage(RUSAGE_SELF, &usage) == 0);
  fputs(asctime(gmtime(&(time_t){915148800})), stdout);
}

int main(int argc, char **argv) {
  static int numbers[20000];
  struct utsname system;
  regex_t pattern;
  regmatch_t match[2];
  atexit(goodbye);
  threads();
  clocks();
  SHOW(argc + getauxval(AT_PAGESZ) + sysconf(_SC_CLK_TCK));
  SHOW(getuid() + getegid() + (getppid() > 0) + (sysconf(_SC_PHYS_PAGES) > 1000));
  SHOW(getrandom(numbers, 100, 0));
  SHOW(uname(&system));
  printf("%s %s %s %s\n", argv[0], getenv("PATH"), system.sysname, system.machine);
  for (int i = 0; i < 20000; i++) numbers[i] = rand();
  qsort(numbers, 20000, sizeof *numbers, ascending);
  SHOW(numbers[10000]);
  SHOW(regcomp(&pattern, "f(p|[a-e])+11", REG_EXTENDED));
  SHOW(regexec(&pattern, "an fpa11 chip", 2, match, 0) + match[1].rm_so);
  for (double x = strtod("1e-3", NULL); x < 1e6; x *= 7.7)
    printf("%a %.17g %.17g %.9g\n", sin(x), exp(-x), pow(x, 1.5), logf(x));
}
