// Stages pieces in the two input buffers, and reduces each while the next is already loaded.
#include "emulator/device/rows.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/row_scan.h"

WP_INLINE void reduce(wp_core *core, const wp_piece_run *descriptor, wp_dtype dtype) {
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
