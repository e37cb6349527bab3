// Indices that a max pool could have given: for each output, any tap of its window that lies in the input.
#include "emulator/ops/pool/pool.h"

enum { NOISE_BITS = 21 };  // for each axis

wp_range wp_pool_taps_inside(const wp_pool *pool, int axis, int64_t output) {
  const wp_window_geometry *geometry = &pool->geometry;
  if (pool->is_adaptive) return wp_adaptive_window(geometry->input[axis], geometry->output[axis], output);
  const int64_t dilation = geometry->dilation[axis];
  const int64_t start = output * geometry->stride[axis] - geometry->padding[axis];
  const int64_t first = wp_first_tap(start, dilation);
  const int64_t span = wp_min(wp_window_end(geometry, axis, output) + 1, geometry->input[axis]) - first;
  return (wp_range){first, dilation == 1 ? span : wp_ceil_div(wp_max(span, 0), dilation)};
}

// A window without taps has only the index that the forward gives it.
static uint64_t pick(const wp_window_geometry *geometry, const wp_range taps[WP_AXES], uint64_t noise) {
  if (taps[WP_D].count == 0 || taps[WP_H].count == 0 || taps[WP_W].count == 0) noise = 0;
  int64_t at[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++, noise >>= NOISE_BITS) {
    const unsigned __int128 share = noise & ((1U << NOISE_BITS) - 1);
    const int64_t tap = (int64_t)(share * (uint64_t)taps[axis].count >> NOISE_BITS);
    at[axis] = taps[axis].first + tap * geometry->dilation[axis];
  }
  return wp_plane_index(geometry->input, at);
}

void wp_pool_pick_indices(const wp_plan *plan, wp_range elements, uint64_t *picks) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t *extents = pool->geometry.output;
  const int64_t sharing = pool->channels_last ? pool->channels : 1;  // neighbours with one window
  int64_t output[WP_AXES];
  wp_range taps[WP_AXES];
  for (int64_t axis = WP_W, rest = elements.first / sharing; axis >= WP_D; rest /= extents[axis--]) {
    output[axis] = rest % extents[axis];
    taps[axis] = wp_pool_taps_inside(pool, (int)axis, output[axis]);
  }
  int64_t channel = elements.first % sharing;
  for (int64_t i = 0; i < elements.count; i++) {
    picks[i] = pick(&pool->geometry, taps, picks[i]);
    if (++channel < sharing) continue;
    channel = 0;
    for (int axis = WP_W; axis >= WP_D; axis--) {
      if (++output[axis] == extents[axis]) output[axis] = 0;
      taps[axis] = wp_pool_taps_inside(pool, axis, output[axis]);
      if (output[axis] > 0) break;
    }
  }
}
