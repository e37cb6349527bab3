// The indices that a max pool's backward takes: any element of the input within its window's reach. A fill
// picks among those that the forward could have given, which are the window's taps.
#include "emulator/ops/pool/pool.h"

enum { NOISE_BITS = 21 };  // for each axis

// A window's first tap at or past the input's start, and how many of its taps lie inside.
static wp_range taps_inside(const wp_pool *pool, int axis, int64_t output) {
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
  for (int axis = 0; axis < WP_AXES; axis++) {
    // A fraction of 1, in units of 2^-NOISE_BITS.
    const unsigned __int128 fraction = (noise >> (axis * NOISE_BITS)) & ((1U << NOISE_BITS) - 1);
    const int64_t tap = (int64_t)((fraction * (uint64_t)taps[axis].count) >> NOISE_BITS);
    at[axis] = taps[axis].first + tap * geometry->dilation[axis];
  }
  return wp_plane_index(geometry->input, at);
}

void wp_pool_pick_indices(const wp_plan *plan, wp_range elements, uint64_t *picks) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t *extents = pool->geometry.output;
  const int64_t sharing = wp_last_channels(pool);
  int64_t output[WP_AXES];
  wp_range taps[WP_AXES];
  wp_coordinates_of(elements.first / sharing, extents, WP_AXES, output);
  for (int axis = 0; axis < WP_AXES; axis++) taps[axis] = taps_inside(pool, axis, output[axis]);
  int64_t channel = elements.first % sharing;
  for (int64_t i = 0; i < elements.count; i++) {
    picks[i] = pick(&pool->geometry, taps, picks[i]);
    if (++channel < sharing) continue;
    channel = 0;
    for (int axis = WP_W; axis >= WP_D; axis--) {
      if (++output[axis] == extents[axis]) output[axis] = 0;
      taps[axis] = taps_inside(pool, axis, output[axis]);
      if (output[axis] > 0) break;
    }
  }
}

static int64_t index_at(const wp_pool *pool, const void *indices, int64_t element) {
  return pool->index_bytes == 8 ? ((const int64_t *)indices)[element] : ((const int32_t *)indices)[element];
}

static bool is_within(const wp_window_geometry *geometry, const wp_range reach[WP_AXES], int64_t index) {
  if (index < 0) return false;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int64_t at = axis == WP_D ? index : index % geometry->input[axis];
    if (at < reach[axis].first || at >= reach[axis].first + reach[axis].count) return false;
    if (axis > WP_D) index /= geometry->input[axis];
  }
  return true;
}

int64_t wp_pool_first_stray_index(const wp_plan *plan, const void *indices, wp_range elements) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  const int64_t sharing = wp_last_channels(pool);
  const int64_t end = elements.first + elements.count;
  for (int64_t element = elements.first; element < end;) {
    const int64_t row = element / sharing / geometry->output[WP_W];
    wp_range reach[WP_AXES] = {
        wp_reached_inputs(geometry, pool->is_adaptive, WP_D,
                          row / geometry->output[WP_H] % geometry->output[WP_D]),
        wp_reached_inputs(geometry, pool->is_adaptive, WP_H, row % geometry->output[WP_H])};
    int64_t window = element / sharing;
    for (int64_t w = window % geometry->output[WP_W]; w < geometry->output[WP_W] && element < end; w++) {
      reach[WP_W] = wp_reached_inputs(geometry, pool->is_adaptive, WP_W, w);
      window++;
      for (const int64_t next = wp_min(window * sharing, end); element < next; element++) {
        if (!is_within(geometry, reach, index_at(pool, indices, element))) return element;
      }
    }
  }
  return INT64_MAX;
}

void wp_pool_explain_stray_index(const wp_plan *plan, const void *indices, int64_t element, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  const int64_t index = index_at(pool, indices, element);
  const bool is_in_plane = index >= 0 && index < pool->plane;
  wp_error_append(error, ": it is %ld", index);
  if (!is_in_plane) wp_error_append(error, "; a plane's indices are 0 to %ld", pool->plane - 1);
  int64_t windows = element / wp_last_channels(pool), rest = index;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int64_t window = windows % geometry->output[axis], at = rest % geometry->input[axis];
    const wp_range reach = wp_reached_inputs(geometry, pool->is_adaptive, axis, window);
    const int64_t last = reach.first + reach.count - 1;
    const char name = wp_axis_letter(axis);
    if (taps_inside(pool, axis, window).count == 0) {
      wp_error_append(error, "; on axis %c, dilation leaves the window no tap inside the input", name);
    } else if (is_in_plane && (at < reach.first || at > last)) {
      wp_error_append(error, "; on axis %c that is %ld, and the window reaches %ld to %ld", name, at,
                      reach.first, last);
    }
    windows /= geometry->output[axis];
    rest /= geometry->input[axis];
  }
}
