#include "clients/cli/workload/interruption.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "emulator/base/numbers.h"

static volatile sig_atomic_t caught;
static volatile sig_atomic_t awaited_socket = -1;

static void note_signal(int number) {
  int before = errno;
  caught = number;
  shutdown(awaited_socket, SHUT_RD);
  errno = before;
}

// A shell stops its script only if the command died of the signal.
static void end_by_signal(void) {
  if (caught) raise(caught);
}

void wp_interruption_defer(void) {
  static const int signals[] = {SIGINT, SIGTERM};
  for (int i = 0; i < WP_COUNT(signals); i++) {
    struct sigaction action;
    if (sigaction(signals[i], NULL, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action = (struct sigaction){.sa_handler = note_signal, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(signals[i], &action, NULL);
  }
  atexit(end_by_signal);
}

void wp_interruption_wakes(int socket) { awaited_socket = socket; }

bool wp_is_interrupted(void) { return caught != 0; }
