/* The programs here print what they observe; another emulator must print the same. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* Prints an expression and its value, with the error if that is -1. */
#define SHOW(expression)                                                                \
  ({                                                                                    \
    errno = 0;                                                                          \
    long long value_ = (expression);                                                    \
    printf("%s = %lld %s\n", #expression, value_, value_ == -1 ? strerror(errno) : ""); \
    value_;                                                                             \
  })
