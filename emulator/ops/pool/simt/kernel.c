// An item is one round of a block's grid-stride loop: each of its threads takes one output.
#include "emulator/ops/pool/simt/simt.h"

enum { THREAD_OVERHEAD_TAPS = 4 };

typedef struct {
  int64_t threads;  // in each block
} round_constants;

static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  *(round_constants *)program->constants = (round_constants){plan->threads};
  program->item_name = "round";
  program->launch_kind = WP_LAUNCH_MIXED;
  program->overlap = WP_ALL_AT_ONCE;
  program->items = wp_ceil_div(pool->outputs, plan->threads);
  program->item_work =
      wp_mul_sat(wp_min(plan->threads, pool->outputs), wp_pool_window_taps(pool) + THREAD_OVERHEAD_TAPS);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  return element / ((const round_constants *)program->constants)->threads;
}

const wp_kernel wp_simt_rounds = {.prepare = prepare, .item_of = item_of};
