#include "emulator/device/core.h"

#include "emulator/device/monitor.h"
#include "emulator/host/recycler.h"

const char *const wp_slot_names[WP_SLOT_COUNT] = {"inputs[0]",  "inputs[1]",  "inputs[2]",
                                                  "outputs[0]", "outputs[1]", "workspace"};

static wp_recycler cores = {sizeof(wp_core), PTHREAD_MUTEX_INITIALIZER};

wp_core *wp_core_acquire(void) { return wp_recycler_take(&cores); }

void wp_core_release(wp_core *core) {
  if (!core) return;
  wp_monitor_destroy(core);
  wp_recycler_return(&cores, core);
}
