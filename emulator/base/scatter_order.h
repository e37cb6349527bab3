// The order in which a max pool's backward adds up the windows of one tile. Float32 sums depend on it, so
// the kernels and the fused routine both follow this one description.
#pragma once

#include "emulator/base/window.h"

// How an axis's windows, numbered from 0, are walked. The first (windows / phases) * phases of them form
// groups of `phases`, and the others are leftovers. A chunk of groups takes a step for each phase, which
// holds that window of each of its groups. Each leftover then takes a step. With one phase, the windows
// simply ascend.
typedef struct {
  int64_t windows, phases;
  int64_t chunk;  // groups
} wp_walk;

// The parts of a walk, in their order.
enum { WP_FULL_CHUNKS = 1, WP_LAST_CHUNK = 2, WP_LEFTOVERS = 4, WP_WHOLE_WALK = 7 };

enum { WP_MAX_ROUNDS = 6 };

// Each round nests some parts of each axis's walk, D outermost. Together they hold every window once.
typedef struct {
  wp_walk walks[WP_AXES];
  int round_count;
  unsigned char rounds[WP_MAX_ROUNDS][WP_AXES];
} wp_scatter_order;

// The windows whose reach covers any of these inputs.
static inline wp_range wp_windows_over(const wp_window_geometry *geometry, int axis, wp_range inputs) {
  const int64_t reach = wp_window_reach(geometry, axis);
  const int64_t stride = geometry->stride[axis];
  const int64_t start = inputs.first + geometry->padding[axis];
  const int64_t first = start < reach ? 0 : (start - reach) / stride + 1;
  const int64_t end = wp_min(geometry->output[axis], (start + inputs.count - 1) / stride + 1);
  return (wp_range){first, wp_max(end - first, 0)};
}

// The same, for windows of either kind.
static inline wp_range wp_reaching_windows(const wp_window_geometry *geometry, bool is_adaptive, int axis,
                                           wp_range inputs) {
  if (!is_adaptive) return wp_windows_over(geometry, axis, inputs);
  const int64_t input = geometry->input[axis];
  const int64_t output = geometry->output[axis];
  const int64_t first = inputs.first * output / input;
  return (wp_range){first, wp_ceil_div((inputs.first + inputs.count) * output, input) - first};
}
