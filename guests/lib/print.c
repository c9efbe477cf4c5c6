#include "guest.h"

static char buffer[4096];
static int used;

void flush(void) {
  int done = 0, count = 1;
  while (done < used && count > 0) {
    count = write(1, buffer + done, used - done);
    done += count;
  }
  used = 0;
}

static void put(char c) {
  if (used == sizeof buffer) flush();
  buffer[used++] = c;
}

void print(const char *text) {
  while (*text) put(*text++);
}

void print_unsigned(unsigned value) {
  if (value >= 10) print_unsigned(value / 10);
  put('0' + value % 10);
}

int argument(int argc, char **argv, int otherwise) {
  if (argc < 2) return otherwise;
  int value = 0;
  for (const char *digit = argv[1]; *digit >= '0' && *digit <= '9'; digit++)
    value = 10 * value + *digit - '0';
  return value;
}
