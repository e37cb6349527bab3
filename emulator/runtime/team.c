#include "emulator/runtime/team.h"

#include <omp.h>
#include <sched.h>

#include "emulator/emulator.h"

int wp_team_threads(void) { return (int)wp_min(omp_get_max_threads(), omp_get_thread_limit()); }

typedef struct {
  atomic_bool taken[CPU_SETSIZE];
} team_cpus;

// False if a teammate was there first.
static bool take_own_cpu(team_cpus *cpus) {
  const int cpu = sched_getcpu();
  return cpu < 0 || cpu >= CPU_SETSIZE || !atomic_exchange(&cpus->taken[cpu], true);
}

// Linux can keep waking a thread on its waker's CPU for seconds, while another is idle. Once the thread has
// been elsewhere it is woken there, so it need not stay bound.
static void move_to_free_cpu(team_cpus *cpus) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t vacant = allowed;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (cpus->taken[cpu]) CPU_CLR(cpu, &vacant);
  }
  if (CPU_COUNT(&vacant) == 0 || sched_setaffinity(0, sizeof vacant, &vacant) != 0) return;
  take_own_cpu(cpus);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

void wp_on_each_thread(wp_slice slice, void (*work)(void *context, int thread), void *context) {
  if (slice.threads == 1) {
    work(context, 0);
    return;
  }
  team_cpus cpus = {0};
  take_own_cpu(&cpus);
  // A loop, so that every number is served even if the runtime grants a smaller team.
#pragma omp parallel for num_threads(slice.threads) schedule(static, 1)
  for (int thread = 0; thread < slice.threads; thread++) {
    if (thread > 0 && thread == omp_get_thread_num() && !take_own_cpu(&cpus)) move_to_free_cpu(&cpus);
    work(context, thread);
  }
}
