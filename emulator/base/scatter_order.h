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
} wp_axis_walk;

// The parts of a walk, in their order.
enum { WP_FULL_CHUNKS = 1, WP_LAST_CHUNK = 2, WP_LEFTOVERS = 4, WP_WHOLE_WALK = 7 };

enum { WP_MAX_ROUNDS = 6 };

// Each round nests some parts of each axis's walk, D outermost. Together they hold every window once.
typedef struct {
  wp_axis_walk walks[WP_AXES];
  int round_count;
  unsigned char rounds[WP_MAX_ROUNDS][WP_AXES];
} wp_scatter_order;
