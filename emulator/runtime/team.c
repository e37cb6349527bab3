#include "emulator/runtime/team.h"

#include <omp.h>

#include "emulator/base/numbers.h"
#include "emulator/emulator.h"

int wp_team_threads(void) { return (int)wp_min(omp_get_max_threads(), omp_get_thread_limit()); }

void wp_on_each_thread(wp_slice slice, void (*work)(void *context, int thread), void *context) {
  if (slice.threads == 1) {
    work(context, 0);
    return;
  }
  // A loop, so that every number is served even if the runtime grants a smaller team.
#pragma omp parallel for num_threads(slice.threads) schedule(static, 1)
  for (int thread = 0; thread < slice.threads; thread++) work(context, thread);
}
