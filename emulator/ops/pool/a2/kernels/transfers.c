#include "emulator/ops/pool/a2/kernels/transfers.h"

wp_transfer_loop wp_longest_loop(const wp_transfer *box) {
  wp_transfer_loop longest = WP_BY_PLANE;
  for (wp_transfer_loop loop = WP_BY_SLICE; loop < WP_TRANSFER_LOOPS; loop++) {
    if (box->loops[loop].count > box->loops[longest].count) longest = loop;
  }
  return longest;
}

static void issue(wp_core *core, const wp_transfer *box, const wp_rows *ub, wp_dma_loop rows,
                  const int64_t at[WP_TRANSFER_LOOPS]) {
  const int64_t bytes = wp_dtypes[ub->type].bytes;
  int64_t global_at = box->at, ub_at = ub->at;
  for (int loop = 0; loop < WP_TRANSFER_LOOPS; loop++) {
    global_at += at[loop] * box->loops[loop].global_stride;
    ub_at += at[loop] * box->loops[loop].ub_stride;
  }
  wp_dma dma = wp_dma_row(box->slot, global_at * bytes, *ub->buffer, box->length * bytes);
  dma.loops[0] = (wp_dma_loop){rows.count, rows.global_stride * bytes, rows.ub_stride * bytes};
  dma.left_padding = ub_at * bytes % WP_BLOCK_BYTES;
  dma.ub_offset = ub_at * bytes - dma.left_padding;
  if (box->slot == WP_INPUT) {
    wp_dma_load_filled(core, &dma, wp_lowest_bits(ub->type));
  } else {
    wp_dma_store(core, &dma);
  }
}

// A loop that does not fit the instruction takes a DMA for each turn.
static void transfer(wp_core *core, const wp_transfer *box, const wp_rows *ub) {
  wp_dma_loop rows = box->loops[box->along];
  const int64_t gap = (rows.global_stride - box->length) * wp_dtypes[ub->type].bytes;
  if (gap > WP_DMA_MAX_GAP || rows.count > WP_DMA_MAX_ROWS) rows.count = 1;
  int64_t turns[WP_TRANSFER_LOOPS];
  for (wp_transfer_loop loop = 0; loop < WP_TRANSFER_LOOPS; loop++)
    turns[loop] = loop == box->along && rows.count > 1 ? 1 : box->loops[loop].count;
  for (wp_turns plane = wp_alike(core, turns[WP_BY_PLANE]); wp_next(&plane);) {
    for (wp_turns slice = wp_alike(core, turns[WP_BY_SLICE]); wp_next(&slice);) {
      for (wp_turns row = wp_alike(core, turns[WP_BY_ROW]); wp_next(&row);)
        issue(core, box, ub, rows, (int64_t[]){plane.turn, slice.turn, row.turn});
    }
  }
}

void wp_transfer_in(wp_core *core, const wp_transfer *box, wp_rows to) { transfer(core, box, &to); }

void wp_transfer_out(wp_core *core, const wp_transfer *box, wp_dtype type, wp_rows from,
                     const wp_ub_buffer *staging) {
  if (type == from.type) {
    transfer(core, box, &from);
    return;
  }
  const wp_dma_loop *planes = &box->loops[WP_BY_PLANE];
  const int64_t rows = box->loops[WP_BY_SLICE].count * box->loops[WP_BY_ROW].count;
  const int64_t most = wp_max(staging->bytes / wp_dtypes[type].bytes / planes->ub_stride, 1);
  const wp_rows cast = {staging, type, 0, from.pitch};
  for (wp_turns part = wp_alike(core, wp_ceil_div(planes->count, most)); wp_next(&part);) {
    const int64_t done = part.turn * most;
    wp_transfer some = *box;
    wp_rows source = from;
    some.at += done * planes->global_stride;
    source.at += done * planes->ub_stride;
    some.loops[WP_BY_PLANE].count = wp_min(planes->count - done, most);
    wp_move_rows(core, cast, source, some.loops[WP_BY_PLANE].count * rows, box->length);
    transfer(core, &some, &cast);
  }
}
