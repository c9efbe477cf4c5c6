#define _FILE_OFFSET_BITS 64
#include "show.h"
#include <dirent.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/uio.h>

static char text[4096];
static char *volatile nowhere = (char *)16;

static void data(void) {
  struct stat status;
  umask(027);
  int file = open("a", O_RDWR | O_CREAT | O_EXCL, 0666);
  SHOW(open("a", O_RDWR | O_CREAT | O_EXCL, 0666));
  SHOW(write(file, "hello, world", 12));
  SHOW(write(file, nowhere, 12));
  SHOW(pwrite(file, "far", 3, 5LL << 30));
  SHOW(lseek(file, -2, SEEK_END));
  SHOW(read(file, text, 100));
  SHOW(fstat(file, &status) + status.st_size);
  SHOW(status.st_mode);
  SHOW(ftruncate(file, 9));
  SHOW(pread(file, text, 100, 2));
  SHOW(lseek(file, -1, SEEK_SET));
  struct iovec parts[] = {{text + 10, 3}, {text + 20, 0}, {text + 7, 3}};
  SHOW(lseek(file, 1, SEEK_SET));
  SHOW(readv(file, parts, 3));
  SHOW(writev(file, parts, 3));
  puts(text);
  SHOW(fsync(file) + flock(file, LOCK_EX | LOCK_NB));
  SHOW(dup2(file, 40) + fcntl(file, F_DUPFD_CLOEXEC, 40));
  SHOW(fcntl(41, F_GETFD) + lseek(40, 0, SEEK_CUR));
  SHOW(fcntl(file, F_SETFL, O_APPEND));
  SHOW(fcntl(40, F_GETFL) & (O_ACCMODE | O_APPEND));
  SHOW(close(40));
  SHOW(close(40));
  SHOW(isatty(file));
  struct timespec times[] = {{1000, 1}, {2000, 2}};
  SHOW(futimens(file, times) + truncate("a", 13) + utimensat(AT_FDCWD, "a", times, 0));
  SHOW(stat("a", &status) + status.st_atime + status.st_mtime + status.st_size);
  SHOW(read(open("/dev/fd/41", O_RDONLY), text, 100));
  FILE *stream = tmpfile();
  for (int i = 0; i < 5000; i++) fprintf(stream, "%d\n", i);
  rewind(stream);
  int sum = 0;
  for (int n; fscanf(stream, "%d", &n) == 1;) sum += n;
  SHOW(sum);
}

static void names(void) {
  struct stat status;
  struct dirent **entries;
  SHOW(mkdir("d", 0755));
  SHOW(symlink("../a", "d/soft") + link("a", "d/hard"));
  SHOW(readlink("d/soft", text, 3));
  SHOW(lstat("d/soft", &status) + S_ISLNK(status.st_mode));
  SHOW(stat("d/soft", &status) + status.st_nlink);
  SHOW(open("d/soft", O_RDONLY | O_NOFOLLOW));
  SHOW(open("a", O_RDONLY | O_DIRECTORY));
  SHOW(open(nowhere, O_RDONLY));
  SHOW(chmod("a", 0400) + access("a", R_OK));
  SHOW(access("b", F_OK));
  int folder = open("d", O_RDONLY | O_DIRECTORY);
  SHOW(renameat(folder, "hard", AT_FDCWD, "b") + rename("b", "d/moved"));
  SHOW(mkdirat(folder, "inner", 0700));
  SHOW(rmdir("d"));
  SHOW(chdir("d"));
  puts(strrchr(getcwd(text, sizeof text), '/'));
  for (int i = 0; i < 2000; i++) sprintf(text, "x%d", i), close(creat(text, 0600));
  SHOW(scandir(".", &entries, NULL, alphasort));
  for (int i = 0; i < 7; i++) printf("%s %d\n", entries[i]->d_name, entries[i]->d_type);
  SHOW(unlinkat(folder, "inner", AT_REMOVEDIR) + unlink("soft"));
  SHOW(readlink("/proc/self/exe", memset(text, 0, 4096), 4095) > 0);
  puts(strrchr(text, '/'));
}

static void pipes(void) {
  int ends[2], waiting;
  SHOW(pipe2(ends, O_NONBLOCK));
  SHOW(read(ends[0], text, 1));
  struct pollfd polls[] = {{ends[0], POLLIN}, {ends[1], POLLOUT}, {-1, POLLIN}, {99, POLLIN}};
  SHOW(poll(polls, 1, 5));
  SHOW(write(ends[1], "abc", 3));
  SHOW(poll(polls, 4, -1));
  for (int i = 0; i < 4; i++) SHOW(polls[i].revents);
  SHOW(ioctl(ends[0], FIONREAD, &waiting) + waiting);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(ends[0], &set);
  FD_SET(ends[1], &set);
  SHOW(select(64, &set, NULL, NULL, &(struct timeval){1, 0}));
  SHOW(FD_ISSET(ends[0], &set) + 2 * FD_ISSET(ends[1], &set));
  signal(SIGPIPE, SIG_IGN);
  close(ends[0]);
  SHOW(write(ends[1], "abc", 3));
}

int main(void) {
  data();
  names();
  pipes();
  return 3;
}
