// One core with a monitor, for tests that execute instructions themselves.
#pragma once

#include <stdlib.h>

#include "emulator/device/checks/checks.h"

static inline wp_core *lone_core(wp_isa isa, bool has_data) {
  wp_device device;
  wp_error error;
  wp_core *core = wp_core_acquire();
  if (!core || !wp_device_for(&(wp_job){0}, &device, &error) ||
      !wp_monitor_attach(core, &device, "tile", has_data))
    abort();
  core->loops = wp_vector_loops_for(isa);
  core->monitor->operation = "test";
  wp_forget_ub(core->monitor);
  return core;
}
