#include "show.h"

enum { PAGE = 4096, RW = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static void anonymous(void) {
  char *area = mmap(NULL, 4 * PAGE, RW, ANONYMOUS, -1, 0);
  memset(area, 1, 4 * PAGE);
  SHOW(mmap(area + PAGE, PAGE, RW, ANONYMOUS | MAP_FIXED, -1, 0) == area + PAGE);
  SHOW(area[PAGE - 1] + 2 * area[PAGE] + 4 * area[2 * PAGE]);
  SHOW(madvise(area + 3 * PAGE, PAGE, MADV_DONTNEED) + area[3 * PAGE]);
  SHOW(munmap(area + 1, PAGE));
  SHOW((long)mmap(NULL, 0, RW, ANONYMOUS, -1, 0));
  SHOW((long)mmap(NULL, 0xfff00000, RW, ANONYMOUS, -1, 0));
  SHOW((long)mremap(area, PAGE, 2 * PAGE, 0));
  char *moved = mremap(area, PAGE, 100 * PAGE, MREMAP_MAYMOVE);
  SHOW((moved != area) + 2 * moved[PAGE - 1] + 4 * moved[99 * PAGE]);
  SHOW(mprotect(moved, PAGE, PROT_NONE));
  SHOW(write(1, moved, 1));
  char *top = sbrk(10 * PAGE);
  top[9 * PAGE] = 5;
  SHOW((char *)sbrk(-10 * PAGE) - top);
}

static void files(void) {
  char text[8] = "";
  int file = open("mapped", O_RDWR | O_CREAT, 0600), reader = open("mapped", O_RDONLY);
  SHOW(pwrite(file, "second", 6, PAGE));
  char *private = mmap(NULL, PAGE, RW, MAP_PRIVATE, reader, PAGE);
  private[0] = 'S';
  puts(private);
  SHOW((long)mmap(NULL, PAGE, RW, MAP_SHARED, reader, 0));
  SHOW((long)mmap(NULL, PAGE, RW, MAP_SHARED, 99, 0));
  char *shared = mmap(NULL, 2 * PAGE, RW, MAP_SHARED, file, 0);
  shared[PAGE + 1] = 'E';
  SHOW(pread(reader, text, 7, PAGE));
  puts(text);
  SHOW(pwrite(file, "first", 5, 0));
  puts(shared);
  shared[1] = 'I';
  close(file);
  SHOW(munmap(shared, 2 * PAGE) + read(reader, text, 7));
  puts(text);
  SHOW(*(char *)mmap(NULL, PAGE, RW, MAP_PRIVATE, open("/dev/zero", O_RDWR), 0));
}

static void heap(void) {
  static struct { unsigned char *bytes; size_t size; } blocks[64];
  unsigned sum = 0;
  for (int round = 0; round < 5000; round++) {
    int i = rand() % 64;
    size_t size = 1 + rand() % (1 << rand() % 22);
    if (blocks[i].size) sum = sum * 3 + blocks[i].bytes[0] + blocks[i].bytes[blocks[i].size - 1];
    blocks[i].bytes = realloc(blocks[i].bytes, size);
    if (!blocks[i].size) blocks[i].bytes[0] = i;
    blocks[i].bytes[(blocks[i].size = size) - 1] = round;
  }
  SHOW(sum);
}

int main(void) {
  anonymous();
  files();
  heap();
}
