// A backward takes an index that names an element of the input within its window's reach.
#include "emulator/ops/pool/pool.h"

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
  const int64_t sharing = pool->channels_last ? pool->channels : 1;  // neighbours with one window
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
      for (const int64_t next = wp_min(++window * sharing, end); element < next; element++) {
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
  int64_t windows = element / (pool->channels_last ? pool->channels : 1), rest = index;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int64_t window = windows % geometry->output[axis], at = rest % geometry->input[axis];
    const wp_range reach = wp_reached_inputs(geometry, pool->is_adaptive, axis, window);
    const int64_t last = reach.first + reach.count - 1;
    const char name = "DHW"[axis];
    if (wp_pool_taps_inside(pool, axis, window).count == 0) {
      wp_error_append(error, "; on axis %c, dilation leaves the window no tap inside the input", name);
    } else if (is_in_plane && (at < reach.first || at > last)) {
      wp_error_append(error, "; on axis %c that is %ld, and the window reaches %ld to %ld", name, at,
                      reach.first, last);
    }
    windows /= geometry->output[axis];
    rest /= geometry->input[axis];
  }
}
