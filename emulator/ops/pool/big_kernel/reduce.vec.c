// Reduces a piece in groups of host vectors: one pass finds the group that holds the winner, and a look at
// that group finds its position.
#include "emulator/device/lookahead.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/window_scan.h"

enum { GROUP = WP_IN_FLIGHT * WP_LANES };

// Values from `count` on read as -inf.
WP_INLINE wp_floats load_within(wp_dtype dtype, const char *piece, int at, int count) {
  wp_floats values = wp_load_values(dtype, piece + (int64_t)at * wp_value_bytes(dtype));
  return wp_select_values(wp_first_lanes(count - at), values, wp_lowest());
}

typedef struct {
  wp_floats best;
  wp_words group;  // where each lane first saw its best
  wp_mask nan;
} lane_maxima;

WP_INLINE void take_group(wp_dtype dtype, const char *piece, int at, int count, bool whole,
                          lane_maxima *lanes) {
  wp_floats v[WP_IN_FLIGHT];
  WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) {
    int first = at + i * WP_LANES;
    v[i] = whole ? wp_load_values(dtype, piece + (int64_t)first * wp_value_bytes(dtype))
                 : load_within(dtype, piece, first, count);
  }
  wp_floats most = wp_larger(wp_larger(v[0], v[1]), wp_larger(v[2], v[3]));
  lanes->nan = wp_or(lanes->nan, wp_or(wp_either_nan(v[0], v[1]), wp_either_nan(v[2], v[3])));
  lanes->group = wp_select(wp_greater(most, lanes->best), wp_splat((uint32_t)at), lanes->group);
  lanes->best = wp_larger(most, lanes->best);
}

WP_INLINE int last_nan(wp_dtype dtype, const char *piece, int count) {
  for (int at = (count - 1) / WP_LANES * WP_LANES;; at -= WP_LANES) {
    wp_floats values = load_within(dtype, piece, at, count);
    uint32_t found = wp_mask_bits(wp_either_nan(values, values));
    if (found) return at + 31 - __builtin_clz(found);
  }
}

WP_INLINE int find_winner(wp_core *core, wp_dtype dtype, const char *piece, int count) {
  lane_maxima lanes = {wp_lowest()};
  wp_lookahead ahead = core->lookahead;
  int at = 0;
  for (; at + GROUP <= count; at += GROUP) {
    wp_lookahead_fetch(&ahead, (int)wp_ceil_div((int64_t)GROUP * wp_value_bytes(dtype), 2 * WP_CACHE_LINE));
    take_group(dtype, piece, at, count, true, &lanes);
  }
  if (at < count) take_group(dtype, piece, at, count, false, &lanes);
  if (wp_mask_bits(lanes.nan)) return last_nan(dtype, piece, count);
  wp_floats best = (wp_floats){0} + wp_largest(lanes.best);
  at = count > GROUP
           ? wp_least((wp_ints)wp_select(wp_equal(lanes.best, best), lanes.group, wp_splat(INT32_MAX)))
           : 0;
  uint64_t found = 0;
  WP_UNROLL for (int i = 0; i < GROUP; i += WP_LANES) {
    wp_floats values = wp_load_values(dtype, piece + (int64_t)(at + i) * wp_value_bytes(dtype));
    found |= (uint64_t)wp_mask_bits(wp_equal(values, best)) << i;
  }
  return at + __builtin_ctzll(found);
}

WP_INLINE void reduce(wp_core *core, const wp_piece_reduction *job, wp_dtype dtype) {
  const char *piece = core->ub + job->piece.offset;
  uint32_t columns = (uint32_t)job->extent[WP_W];
  uint32_t rows = (uint32_t)job->extent[WP_H];
  uint32_t position = (uint32_t)find_winner(core, dtype, piece, (int)(job->extent[WP_D] * rows * columns));
  uint32_t row = position / columns;
  int64_t at[WP_AXES] = {job->origin[WP_D] + row / rows, job->origin[WP_H] + row % rows,
                         job->origin[WP_W] + position % columns};
  float value = wp_load_values(dtype, piece + (int64_t)position * wp_value_bytes(dtype))[0];
  wp_merge_winner(dtype, value, wp_plane_index(job->input, at), job->first, core->ub + job->values.offset,
                  core->ub + job->indices.offset, job->index_bytes, job->slot);
}

void WP_FOR_HOST(wp_reduce_piece)(wp_core *core, const void *descriptor) {
  const wp_piece_reduction *job = descriptor;
  switch (job->dtype) {
    case WP_FLOAT32: reduce(core, job, WP_FLOAT32); break;
    case WP_FLOAT16: reduce(core, job, WP_FLOAT16); break;
    default: reduce(core, job, WP_BFLOAT16);
  }
}
