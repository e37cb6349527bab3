// DMA as the chip executes it.
#include "emulator/device/checks/checks.h"

static wp_rows side_of(const wp_dma *dma, bool global) {
  wp_rows rows = {global ? dma->global_offset : dma->ub_offset, dma->row_bytes};
  for (int i = 0; i < WP_DMA_LOOPS; i++) {
    rows.count[i] = dma->loops[i].count;
    rows.stride[i] = global ? dma->loops[i].global_stride : dma->loops[i].ub_stride;
  }
  return rows;
}

bool wp_trace_dma_load(wp_tracer *tracer, const void *descriptor) {
  const wp_dma *dma = descriptor;
  wp_rows from = side_of(dma, true);
  wp_rows to = side_of(dma, false);
  if (!wp_check_dma_limits(tracer, dma) || !wp_check_dma_aligned(tracer, dma) ||
      !wp_trace_global_read(tracer, dma->slot, &from) || !wp_trace_ub_write(tracer, dma->buffer, &to)) {
    return false;
  }
  wp_count(tracer, WP_DMA_LOADS, 1);
  wp_count(tracer, WP_DMA_LOAD_ROWS, wp_dma_rows(dma));
  wp_count(tracer, WP_GM_READ_BYTES, wp_dma_rows(dma) * dma->row_bytes);
  wp_count(tracer, WP_L2_READ_BYTES, wp_dma_rows(dma) * dma->row_bytes);
  return true;
}

bool wp_trace_dma_store(wp_tracer *tracer, const void *descriptor) {
  const wp_dma *dma = descriptor;
  wp_rows from = side_of(dma, false);
  wp_rows to = side_of(dma, true);
  if (!wp_check_dma_limits(tracer, dma) || !wp_check_dma_aligned(tracer, dma) ||
      !wp_trace_ub_read(tracer, dma->buffer, &from) || !wp_trace_global_write(tracer, dma->slot, &to)) {
    return false;
  }
  wp_count(tracer, WP_DMA_STORES, 1);
  wp_count(tracer, WP_DMA_STORE_ROWS, wp_dma_rows(dma));
  wp_count(tracer, WP_GM_WRITE_BYTES, wp_dma_rows(dma) * dma->row_bytes);
  wp_count(tracer, WP_L2_WRITE_BYTES, wp_dma_rows(dma) * dma->row_bytes);
  return true;
}

static bool trace_padded_load(wp_tracer *tracer, const void *descriptor) {
  const wp_padded_load *load = descriptor;
  wp_rows placed = side_of(&load->rows, false);
  placed.offset += load->shift;
  wp_ub_buffer filled = {load->box.name, load->box.offset, load->box_bytes};
  int64_t rows = load->rows.row_bytes ? wp_dma_rows(&load->rows) : 0;
  if (!wp_trace_dma_load(tracer, &load->rows) || !wp_check_aligned(tracer, load->box, 0) ||
      !wp_trace_ub_write_row(tracer, load->box, 0, load->box_bytes) ||
      (rows > 0 && !wp_check_ub_bounds(tracer, filled, &placed, "write"))) {
    return false;
  }
  int64_t lanes = WP_REGISTER_BYTES / load->value_bytes;
  wp_count(tracer, WP_VECTOR_FUNCTIONS, 2);
  wp_count_vectors(tracer, (wp_instruction_mix){.stores = 1}, wp_ceil_div(load->box_bytes, WP_REGISTER_BYTES),
                   lanes, load->box_bytes / load->value_bytes);
  wp_count_vectors(tracer, (wp_instruction_mix){.loads = 1, .stores = 1},
                   rows * wp_ceil_div(placed.row_bytes, WP_REGISTER_BYTES), lanes,
                   rows * placed.row_bytes / load->value_bytes);
  return true;
}

const wp_vector_function wp_dma_load_function = {"dma_load", wp_trace_dma_load, WP_BUILDS(wp_dma_load)};
const wp_vector_function wp_dma_store_function = {"dma_store", wp_trace_dma_store, WP_BUILDS(wp_dma_store)};
const wp_vector_function wp_padded_load_function = {"load_padded_box", trace_padded_load,
                                                    WP_BUILDS(wp_dma_load_padded)};
