// The load that expands a tensor as it goes.
#include <string.h>

#include "emulator/device/checks/checks.h"

enum { NDDMA_EFFORT = 60 };

// Returns whether there is data to move.
static bool check_and_count(wp_monitor *monitor, const wp_nddma *load) {
  const int64_t bytes = load->element_bytes;
  int64_t elements = 1;
  int64_t distinct = 1;
  int64_t last = load->global_at;
  for (int axis = 0; axis < load->axis_count; axis++) {
    elements *= load->axes[axis].count;
    if (load->axes[axis].stride) distinct *= load->axes[axis].count;
    last += (load->axes[axis].count - 1) * load->axes[axis].stride;
  }
  monitor->operation = "nddma_load";
  monitor->effort += NDDMA_EFFORT;
  wp_count(monitor, WP_DMA_LOADS, 1);
  wp_count(monitor, WP_DMA_LOAD_ROWS, elements / load->axes[load->axis_count - 1].count);
  wp_count(monitor, WP_GM_READ_BYTES, distinct * bytes);
  wp_count(monitor, WP_L2_READ_BYTES, distinct * bytes);
  return wp_check_global_bounds(monitor, WP_READS, load->slot, load->global_at * bytes, (last + 1) * bytes) &&
         wp_check_ub_access(monitor, WP_WRITES, &load->buffer, load->ub_at * bytes, elements * bytes) &&
         monitor->has_data;
}

// Writes the axes from `axis` inward, and returns how many bytes they take.
static int64_t expand(const wp_nddma *load, int axis, char *to, const char *from) {
  const int64_t count = load->axes[axis].count;
  const int64_t stride = load->axes[axis].stride * load->element_bytes;
  const int64_t distinct = stride ? count : 1;
  int64_t done = 0;
  if (axis == load->axis_count - 1) {
    done = distinct * load->element_bytes;
    memcpy(to, from, (size_t)done);
  } else {
    for (int64_t i = 0; i < distinct; i++) done += expand(load, axis + 1, to + done, from + i * stride);
  }
  const int64_t bytes = done / distinct * count;
  for (; done < bytes; done *= 2) memcpy(to + done, to, (size_t)wp_min(done, bytes - done));
  return bytes;
}

void wp_nddma_load(wp_core *core, const wp_nddma *load) {
  if (core->monitor && !check_and_count(core->monitor, load)) return;
  expand(load, 0, core->ub + load->buffer.offset + load->ub_at * load->element_bytes,
         core->global[load->slot].data + load->global_at * load->element_bytes);
}
