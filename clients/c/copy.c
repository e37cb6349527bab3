// Threads live for one copy. A pool such as OpenMP's would spin on the cores that the daemon needs next, and
// would not survive the caller's fork.
#include "clients/c/copy.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "emulator/base/numbers.h"

enum { PIECE_BYTES = 1 << 19, BYTES_PER_THREAD = 1 << 21, MAX_THREADS = 8 };

typedef struct {
  char *to;
  const char *from;
  size_t bytes;
  atomic_size_t claimed;
} shared_copy;

static void *copy_pieces(void *argument) {
  shared_copy *copy = argument;
  for (;;) {
    size_t start = atomic_fetch_add(&copy->claimed, PIECE_BYTES);
    if (start >= copy->bytes) return NULL;
    size_t left = copy->bytes - start;
    memcpy(copy->to + start, copy->from + start, left < PIECE_BYTES ? left : PIECE_BYTES);
  }
}

static int thread_count(size_t bytes) {
  int64_t wanted = wp_min((int64_t)(bytes / BYTES_PER_THREAD), MAX_THREADS);
  cpu_set_t allowed;
  if (wanted < 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return (int)wp_min(wanted, CPU_COUNT(&allowed));
}

// Returns how many started. They take none of the caller's signals.
static int start_helpers(pthread_t *helpers, int count, shared_copy *copy) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  int started = 0;
  while (started < count && pthread_create(&helpers[started], NULL, copy_pieces, copy) == 0) started++;
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  return started;
}

void wp_copy_in_parallel(void *to, const void *from, size_t bytes) {
  shared_copy copy = {to, from, bytes, 0};
  pthread_t helpers[MAX_THREADS];
  int threads = thread_count(bytes);
  int started = threads > 1 ? start_helpers(helpers, threads - 1, &copy) : 0;
  copy_pieces(&copy);
  for (int i = 0; i < started; i++) pthread_join(helpers[i], NULL);
}
