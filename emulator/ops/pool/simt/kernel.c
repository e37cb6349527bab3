// An item is one round of a block's grid-stride loop: each of its threads takes one element of the result.
#include "emulator/ops/pool/simt/simt.h"

enum { THREAD_OVERHEAD_TAPS = 4 };

typedef struct {
  int64_t threads;  // in each block
} round_constants;

// The most that a thread visits: the taps of a window, or in a backward the windows over an input.
static int64_t visits(const wp_pool *pool) {
  if (!pool->is_backward) return wp_pool_window_taps(pool);
  const wp_window_geometry *geometry = &pool->geometry;
  int64_t windows[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t reach = wp_window_reach(geometry, axis);
    const int64_t output = geometry->output[axis];
    windows[axis] = wp_min(output, pool->is_adaptive ? wp_ceil_div(output, geometry->input[axis]) + 1
                                                     : wp_ceil_div(reach, geometry->stride[axis]));
  }
  return wp_volume(windows);
}

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t results = wp_pool_results(pool);
  *(round_constants *)program->constants = (round_constants){plan->threads};
  program->item_name = "round";
  program->launch_kind = WP_LAUNCH_MIXED;
  program->overlap = WP_ALL_AT_ONCE;
  program->items = wp_ceil_div(results, plan->threads);
  program->item_work = wp_mul_sat(wp_min(plan->threads, results), visits(pool) + THREAD_OVERHEAD_TAPS);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  return element / ((const round_constants *)program->constants)->threads;
}

const wp_kernel wp_simt_rounds = {.prepare = prepare, .item_of = item_of};
