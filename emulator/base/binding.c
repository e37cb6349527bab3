#include "emulator/base/binding.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>

#include "emulator/base/numbers.h"

static const char *const variables[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"};

static bool is_requested(void) {
  for (int i = 0; i < WP_COUNT(variables); i++) {
    if (getenv(variables[i])) return true;
  }
  return false;
}

// The runtime is looked up, since a client has one only if its host program does.
static cpu_set_t cpus_of_places(void) {
  int (*count_places)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "omp_get_num_places");
  int (*count_cpus)(int) = (int (*)(int))dlsym(RTLD_DEFAULT, "omp_get_place_num_procs");
  void (*list_cpus)(int, int *) = (void (*)(int, int *))dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids");
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  int places = count_places && count_cpus && list_cpus ? count_places() : 0;
  for (int place = 0; place < places; place++) {
    int numbers[CPU_SETSIZE];
    int count = count_cpus(place);
    if (count > CPU_SETSIZE) continue;
    list_cpus(place, numbers);
    for (int i = 0; i < count; i++) CPU_SET(numbers[i], &cpus);
  }
  return cpus;
}

bool wp_binding_lift(void) {
  if (!is_requested()) return false;
  cpu_set_t cpus = cpus_of_places();
  if (CPU_COUNT(&cpus) > 0) sched_setaffinity(0, sizeof cpus, &cpus);
  return true;
}

void wp_binding_forget(void) {
  for (int i = 0; i < WP_COUNT(variables); i++) unsetenv(variables[i]);
}
