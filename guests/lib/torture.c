/* The C library functions that most of GCC's self-checking programs get by with. */

void exit(int status);

void abort(void) { exit(134); }

void *memset(void *to, int byte, unsigned count) {
  while (count--) ((char *)to)[count] = byte;
  return to;
}

void *memmove(void *to, const void *from, unsigned count) {
  char *target = to;
  const char *source = from;
  if (target < source)
    while (count--) *target++ = *source++;
  else
    while (count--) target[count] = source[count];
  return to;
}

void *memcpy(void *to, const void *from, unsigned count) { return memmove(to, from, count); }

int memcmp(const void *left, const void *right, unsigned count) {
  const unsigned char *a = left, *b = right;
  for (; count--; a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

unsigned strlen(const char *text) {
  unsigned length = 0;
  while (text[length]) length++;
  return length;
}

int strcmp(const char *left, const char *right) { return memcmp(left, right, strlen(left) + 1); }

char *strcpy(char *to, const char *from) { return memmove(to, from, strlen(from) + 1); }
