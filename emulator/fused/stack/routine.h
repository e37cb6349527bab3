// What the routine and its set-up agree on.
#pragma once

#include "emulator/fused/stack/stack.h"

enum {
  WP_STACK_RESULTS = 512,  // positions in a block
  WP_STACK_SLAB = 640,     // source positions that are staged at once
  WP_STACK_STEP = 1 << 16  // the same that one step goes through, or the taps that it takes
};

static inline const int64_t *wp_source_extents(const wp_stacking *self) {
  return self->op == WP_AVERAGE_BACKWARD ? self->geometry.output : self->geometry.input;
}

static inline const int64_t *wp_result_extents(const wp_stacking *self) {
  return self->op == WP_AVERAGE_BACKWARD ? self->geometry.input : self->geometry.output;
}

WP_DECLARE_ROUTINE(wp_pool_stack);
