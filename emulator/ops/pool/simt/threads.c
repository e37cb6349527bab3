// What the SIMT strategies' planners share.
#include "emulator/ops/pool/simt/simt.h"

int64_t wp_windows_largest_number(const wp_pool *pool) {
  const wp_window_geometry *geometry = &pool->geometry;
  int64_t largest = wp_max(pool->outputs, pool->planes * pool->plane);
  if (pool->is_average) largest = wp_max(largest, wp_volume(geometry->kernel));
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t input = geometry->input[axis];
    const int64_t reach = wp_window_reach(geometry, axis);
    largest = wp_max(largest, pool->is_adaptive ? input * geometry->output[axis]
                                                : input + 2 * geometry->padding[axis] + reach - 1);
  }
  return largest;
}

void wp_simt_set_tiling(wp_plan *plan, int64_t threads, int64_t blocks) {
  const wp_pool *pool = wp_pool_of(plan);
  plan->block_dim = wp_number_or(plan->job.override.block_dim, blocks);
  *(wp_simt_tiling *)plan->tiling = (wp_simt_tiling){threads,        plan->block_dim, pool->batch,
                                                     pool->channels, pool->geometry,  pool->ceil_mode};
}

bool wp_simt_choose_index_bits(wp_plan *plan, int64_t largest, wp_error *error) {
  const wp_override *override = &plan->job.override;
  if (!wp_override_within("threads", override->threads, 1, WP_MAX_THREADS, error)) return false;
  plan->index_bits = wp_number_or(override->index_bits, largest > INT32_MAX ? 64 : 32);
  if (plan->index_bits != 32 && plan->index_bits != 64) {
    return wp_illegal(error, "range", "override.index_bits is %ld; it must be 32 or 64", plan->index_bits);
  }
  if (plan->index_bits == 32 && largest > INT32_MAX) {
    plan->fault.name = "index_range";
    wp_note_set(&plan->fault,
                "override.index_bits is 32, but this job's arithmetic reaches %ld, past 2^31 - 1", largest);
  }
  return true;
}

static bool has_many_results(const wp_plan *plan) { return wp_pool_results(wp_pool_of(plan)) > INT32_MAX; }

bool wp_simt_has_long_key(const wp_plan *plan) {
  return plan->job.override.index_bits.given ? plan->index_bits == 64 : has_many_results(plan);
}

void wp_simt_note_kernel_changes(wp_plan *plan, int64_t vendors_threads) {
  if (plan->threads != vendors_threads) plan->kernel_changes |= WP_CHANGE_THREADS;
  if (wp_simt_has_long_key(plan) != has_many_results(plan)) plan->kernel_changes |= WP_CHANGE_INDEX_BITS;
}

void wp_simt_describe_threads(const wp_plan *plan, wp_space *space) {
  wp_knob *threads = wp_space_add_number(space, offsetof(wp_override, threads));
  const int64_t results = wp_pool_results(wp_pool_of(plan));
  // More than a core's even share would only leave other cores idle.
  const int64_t share = wp_round_up(wp_ceil_div(results, plan->device.cores), WP_WARP_LANES);
  // The estimate shares a block's waits among all its warps, so one without a result would seem to help.
  const int64_t busy = wp_round_up(results, WP_WARP_LANES);
  for (int64_t count = WP_WARP_LANES; count <= WP_MAX_THREADS && count <= 2 * share; count *= 2) {
    wp_knob_add(threads, wp_min(count, busy));
    wp_knob_add(threads, wp_round_up(wp_ceil_div(share, wp_ceil_div(share, count)), WP_WARP_LANES));
  }
}
