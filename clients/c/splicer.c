#include "clients/c/splicer.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { LEAST_BYTES = 256 << 10, PIPE_BYTES = 1 << 20 };

bool wp_splicer_takes(const wp_splicer *splicer, size_t bytes) {
  return splicer->is_on && (splicer->held > 0 || bytes >= LEAST_BYTES);
}

// Only the socket's own flag keeps splice from waiting for it.
static bool open_pipe(wp_splicer *splicer, int socket) {
  splicer->has_pipe = pipe2(splicer->pipe, O_CLOEXEC | O_NONBLOCK) == 0;
  if (!splicer->has_pipe) return false;
  fcntl(splicer->pipe[1], F_SETPIPE_SZ, PIPE_BYTES);
  return fcntl(socket, F_SETFL, O_NONBLOCK) == 0;
}

static bool fill_pipe(wp_splicer *splicer, struct iovec data) {
  const ssize_t taken = vmsplice(splicer->pipe[1], &data, 1, SPLICE_F_NONBLOCK);
  if (taken > 0) splicer->held = (size_t)taken;
  return taken > 0;
}

// There is no MSG_NOSIGNAL for splice. It may raise the signal and still return a count.
static ssize_t drain_pipe(const wp_splicer *splicer, int socket) {
  sigset_t broken_pipe;
  sigset_t usual;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
  const ssize_t written = splice(splicer->pipe[0], NULL, socket, NULL, splicer->held, SPLICE_F_NONBLOCK);
  const int problem = errno;
  if (written != (ssize_t)splicer->held) sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  errno = problem;
  return written;
}

ssize_t wp_splicer_write(wp_splicer *splicer, int socket, struct iovec data) {
  const bool ready =
      splicer->held > 0 || ((splicer->has_pipe || open_pipe(splicer, socket)) && fill_pipe(splicer, data));
  const ssize_t written = ready ? drain_pipe(splicer, socket) : -1;
  if (written > 0) splicer->held -= (size_t)written;
  if (!ready || (written < 0 && errno != EAGAIN)) wp_splicer_stop(splicer);
  return written;
}

void wp_splicer_stop(wp_splicer *splicer) {
  if (splicer->has_pipe) {
    close(splicer->pipe[0]);
    close(splicer->pipe[1]);
  }
  *splicer = (wp_splicer){0};
}
