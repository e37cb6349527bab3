#include "emulator/ops/pool/simt/threads.h"

int64_t wp_threads_largest_number(const wp_pool *pool) {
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

bool wp_threads_choose_bits(wp_plan *plan, const wp_override *override, bool is_long, wp_error *error) {
  const int64_t largest = wp_threads_largest_number(wp_pool_of(plan));
  if (!wp_override_within("threads", override->threads, 1, WP_MAX_THREADS, error) ||
      !wp_simt_choose_index_bits(plan, override->index_bits, largest, error)) {
    return false;
  }
  if (is_long && !override->index_bits.given) plan->index_bits = 64;
  return true;
}
