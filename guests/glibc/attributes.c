/* A file's owner, times and file system, and signals that carry a value. */
#include "show.h"
#include <sys/syscall.h>
#include <sys/vfs.h>

static long modified(int file) {
  struct stat status;
  fstat(file, &status);
  return status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
}

int main(void) {
  char name[] = "attributes-XXXXXX";
  int file = mkstemp(name);
  SHOW(fchown(file, getuid(), getgid()));
  SHOW(chown(name, -1, getgid()));
  SHOW(lchown("missing", -1, -1));
  SHOW(fchownat(AT_FDCWD, name, -1, -1, 0));
  SHOW(posix_fadvise(file, 0, 0, POSIX_FADV_SEQUENTIAL));
  SHOW(syscall(SYS_utimes, name, (struct timeval[]){{1, 0}, {2, 345000}}));
  SHOW(modified(file));
  SHOW(syscall(30 /* utime */, name, (long[]){5, 6}));
  SHOW(modified(file));

  struct statfs narrow;
  struct statfs64 wide;
  SHOW(statfs64(name, &wide));
  SHOW(wide.f_type), SHOW(wide.f_bsize), SHOW(wide.f_blocks), SHOW(wide.f_namelen), SHOW(wide.f_frsize);
  if (wide.f_blocks >> 32 == 0 && wide.f_files >> 32 == 0) {
    SHOW(syscall(SYS_fstatfs, file, &narrow));
    SHOW(narrow.f_blocks), SHOW(narrow.f_namelen);
  }
  unlink(name);

  sigset_t set;
  siginfo_t info;
  sigemptyset(&set), sigaddset(&set, SIGUSR1), sigaddset(&set, SIGUSR2), sigaddset(&set, SIGALRM);
  sigprocmask(SIG_BLOCK, &set, NULL);
  SHOW(sigtimedwait(&set, &info, &(struct timespec){0, 1000}));
  SHOW(sigqueue(getpid(), SIGUSR2, (union sigval){72}));
  SHOW(sigqueue(getpid(), SIGUSR1, (union sigval){71}));
  for (int i = 0; i < 2; i++) SHOW(sigwaitinfo(&set, &info)), SHOW(info.si_code == SI_QUEUE), SHOW(info.si_value.sival_int);
  ualarm(1000, 0);
  SHOW(sigwaitinfo(&set, NULL));
  return 0;
}
