#include "emulator/device/core.h"

#include <pthread.h>
#include <sys/mman.h>

#include "emulator/device/tracer.h"

const char *const wp_slot_names[WP_SLOT_COUNT] = {"inputs[0]",  "inputs[1]",  "inputs[2]",
                                                  "outputs[0]", "outputs[1]", "workspace"};

enum { MOST_IDLE_CORES = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wp_core *idle[MOST_IDLE_CORES];
static int idle_count;

wp_core *wp_core_acquire(void) {
  pthread_mutex_lock(&lock);
  wp_core *core = idle_count ? idle[--idle_count] : NULL;
  pthread_mutex_unlock(&lock);
  if (core) return core;
  // Mapped, so that only the pages that a job touches cost anything.
  core = mmap(NULL, sizeof *core, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return core == MAP_FAILED ? NULL : core;
}

void wp_core_release(wp_core *core) {
  if (!core) return;
  wp_tracer_destroy(core);
  pthread_mutex_lock(&lock);
  bool kept = idle_count < MOST_IDLE_CORES;
  if (kept) idle[idle_count++] = core;
  pthread_mutex_unlock(&lock);
  if (!kept) munmap(core, sizeof *core);
}
