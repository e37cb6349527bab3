// Stages pieces in the two input buffers, and reduces each while the next is already loaded.
#include "emulator/device/rows.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/row_scan.h"

WP_INLINE void reduce_in_turn(wp_core *core, const wp_piece_run *descriptor, wp_dtype dtype) {
  const wp_piece_run run = *descriptor;
  const wp_dma load = wp_join_rows(&run.load);
  const int64_t bytes = wp_value_bytes(dtype);
  const uint32_t columns = (uint32_t)run.extent[WP_W];
  const uint32_t rows = (uint32_t)run.extent[WP_H];
  const int64_t slice_bytes = run.load.loops[1].ub_stride;
  const int64_t gap_bytes = slice_bytes - rows * columns * bytes;
  wp_tap_walk packed = {{1, 1, (int32_t)(run.extent[WP_D] * rows * columns)}};
  if (gap_bytes) {
    packed = (wp_tap_walk){{1, (int32_t)run.extent[WP_D], (int32_t)(rows * columns)},
                           .byte_step[WP_H] = slice_bytes,
                           .code_step[WP_H] = rows * columns};
  }
  const int64_t row_pitch = run.input[WP_W];
  const int64_t slice_pitch = run.input[WP_H] * row_pitch;
  const char *global = core->global[WP_INPUT].data + load.global_offset;
  const wp_lookahead ahead = run.count == 1 ? wp_lookahead_after(core, &load) : (wp_lookahead){0};
  char *values = core->ub + run.values.offset;
  char *indices = core->ub + run.indices.offset;
  char *piece = core->ub + load.buffer.offset;
  char *next = core->ub + run.other_buffer.offset;
  uint64_t origin = wp_plane_index(run.input, run.origin);
  char *end = piece + run.extent[WP_D] * slice_bytes - gap_bytes;
  const wp_words overrun = wp_load(end);
  for (int64_t window = -1; window < run.count; window++) {
    if (window + 1 < run.count) {
      char *to = window < 0 ? piece : next;
      wp_copy_rows(&load, global + (window + 1) * run.stride * bytes, to, false, to, wp_splat(0));
    }
    if (window < 0) {
      wp_store(end, overrun);
      continue;
    }
    uint32_t position = wp_scan_rows(dtype, piece, &packed, ahead);
    uint32_t row = rows > 1 || run.extent[WP_D] > 1 ? position / columns : 0;
    uint32_t slice = run.extent[WP_D] > 1 ? row / rows : 0;
    uint64_t index = origin + (uint64_t)(slice * slice_pitch + (row - slice * rows) * row_pitch) +
                     (position - row * columns);
    wp_merge_tap(dtype, piece + position * bytes + slice * gap_bytes, index, run.first, values, indices,
                 run.index_bytes, run.slot + window);
    origin += (uint64_t)run.stride;
    char *done = piece;
    piece = next;
    next = done;
  }
}

enum { COLUMNS_AT_ONCE = WP_IN_FLIGHT * WP_LANES, ROWS_AHEAD = 8 };

// Reads the parts of a split window in one pass and in place: a lane finds the winner of a column, and each
// part's columns are then folded. Codes number the rows.
WP_INLINE void reduce_side_by_side(wp_core *core, const wp_piece_run *run, wp_dtype dtype) {
  const int64_t bytes = wp_value_bytes(dtype);
  const int64_t rows = run->extent[WP_H];
  const int64_t row_bytes = run->input[WP_W] * bytes;
  const wp_tap_walk walk = {{1, (int32_t)run->extent[WP_D], (int32_t)rows},
                            .byte_step = {0, run->input[WP_H] * row_bytes, row_bytes},
                            .prefetch_bytes = ROWS_AHEAD * row_bytes,
                            .code_step = {0, (uint32_t)rows, 1}};
  const char *piece = core->global[WP_INPUT].data + run->load.global_offset;
  int64_t scanned = 0, first = 0;  // the columns that `won` covers
  wp_winners won = {0};
  for (int64_t part = 0; part < run->count; part++) {
    float best = 0;
    int64_t best_row = 0, best_column = -1;
    for (int64_t column = part * run->stride; column < part * run->stride + run->extent[WP_W]; column++) {
      if (column >= scanned) {
        const int64_t last = (run->count - 1) * run->stride + run->extent[WP_W] - 1;
        wp_lane_source sources[WP_IN_FLIGHT];
        WP_UNROLL for (int i = 0; i < WP_IN_FLIGHT; i++) sources[i].spans[0] =
            piece + wp_min(column + (int64_t)i * WP_LANES, last) * bytes;
        wp_winners next;
        wp_scan_windows((wp_scan_kind){dtype, WP_DENSE, .global = true}, sources, &walk, &core->met_nan,
                        &next);
        won = next;
        first = column;
        scanned = column + COLUMNS_AT_ONCE;
      }
      const float value = won.best[(column - first) / WP_LANES][(column - first) % WP_LANES];
      const int64_t row = won.code[(column - first) / WP_LANES][(column - first) % WP_LANES];
      if (best_column >= 0 && !wp_wins_over(value, best, row < best_row)) continue;
      best = value;
      best_row = row;
      best_column = column;
    }
    const int64_t place[WP_AXES] = {best_row / rows, best_row % rows, best_column};
    const uint64_t distance = wp_plane_index(run->input, place);
    wp_merge_tap(dtype, piece + distance * bytes, wp_plane_index(run->input, run->origin) + distance,
                 run->first, core->ub + run->values.offset, core->ub + run->indices.offset, run->index_bytes,
                 run->slot + part);
  }
}

WP_INLINE void reduce(wp_core *core, const wp_piece_run *run, wp_dtype dtype) {
  if (run->side_by_side) {
    reduce_side_by_side(core, run, dtype);
  } else {
    reduce_in_turn(core, run, dtype);
  }
}

void WP_FOR_HOST(wp_reduce_pieces)(wp_core *core, const void *descriptor) {
  const wp_piece_run *run = descriptor;
  if (run->extent[WP_W] == 0) {
    uint32_t lowest = wp_lowest_bits(run->dtype);
    wp_merge_tap(run->dtype, (const char *)&lowest, UINT64_MAX, true, core->ub + run->values.offset,
                 core->ub + run->indices.offset, run->index_bytes, run->slot);
    return;
  }
  switch (run->dtype) {
    case WP_FLOAT32: reduce(core, run, WP_FLOAT32); break;
    case WP_FLOAT16: reduce(core, run, WP_FLOAT16); break;
    default: reduce(core, run, WP_BFLOAT16);
  }
}
