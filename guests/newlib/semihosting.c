/* What a bare-metal program can ask of its debugger. Another emulator must print the same. */
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SHOW(expression) printf("%s = %ld\n", #expression, (long)(expression))

static void files(void) {
  char line[32];
  FILE *file = fopen("notes", "w+");
  SHOW(fprintf(file, "first\nsecond\n"));
  SHOW(fseek(file, 6, SEEK_SET));
  printf("%s", fgets(line, sizeof line, file));
  SHOW(fgetc(file));
  SHOW(fclose(file));
  file = fopen("notes", "a");
  SHOW(fputs("third\n", file) + fclose(file));
  file = fopen("notes", "rb");
  SHOW(fseek(file, 0, SEEK_END));
  SHOW(ftell(file));
  SHOW(fclose(file) + remove("notes"));
  SHOW(fopen("notes", "r") == NULL);
  SHOW(errno == ENOENT);
}

static void numbers(double step) {
  float narrow = 1;
  for (double x = step; x < 100; x += step) {
    narrow = narrow * 0.75f + sqrtf(x) / 3;
    printf("%.17g %.9g %ld\n", sqrt(x) / 7 - fmod(1e9, x), narrow, (long)(x * narrow));
  }
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) puts(argv[i]);
  files();
  numbers(atof(argv[2]));
  char *volatile heap = malloc(8 << 20);
  memset(heap, 7, 8 << 20);
  SHOW(heap[(8 << 20) - 1]);
  SHOW(time(NULL) > 1000000000 && clock() != (clock_t)-1);
  static jmp_buf escape;
  if (!setjmp(escape)) longjmp(escape, 1);
  return 42;
}
