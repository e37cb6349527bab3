// A piece's reduction as the chip executes it.
#include "emulator/device/checks/checks.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"

static const wp_instruction_mix each_piece = {.stores = 3, .arithmetic = 18, .divides = 2, .reductions = 3};
static const wp_instruction_mix each_merge = {.loads = 2, .arithmetic = 6};

static bool trace_slot(wp_tracer *tracer, const wp_piece_run *piece, wp_ub_buffer buffer, int64_t bytes) {
  return (piece->first || wp_trace_ub_read_row(tracer, buffer, piece->slot * bytes, bytes)) &&
         wp_trace_ub_write_row(tracer, buffer, piece->slot * bytes, bytes);
}

// Traced launches issue one window at a time.
static bool trace_reduction(wp_tracer *tracer, const void *descriptor) {
  const wp_piece_run *piece = descriptor;
  const int64_t value_bytes = wp_dtypes[piece->dtype].bytes;
  const int64_t values = wp_volume(piece->extent);
  const int64_t lanes = piece->lanes;
  const int64_t registers = wp_ceil_div(wp_max(values, piece->extent[WP_D] * piece->slice_room), lanes);
  if (!wp_trace_dma_load(tracer, &piece->load) ||
      !wp_trace_ub_write_row(tracer, piece->load.buffer, 0, registers * lanes * value_bytes) ||
      !trace_slot(tracer, piece, piece->values, value_bytes) ||
      !trace_slot(tracer, piece, piece->indices, piece->index_bytes)) {
    return false;
  }
  if (piece->slice_room) wp_count(tracer, WP_DMA_LOADS, piece->extent[WP_D] - 1);
  wp_count(tracer, WP_VECTOR_FUNCTIONS, 1);
  wp_count_vectors(
      tracer,
      (wp_instruction_mix){.loads = 1, .arithmetic = 6, .casts = lanes * value_bytes < WP_REGISTER_BYTES},
      registers, lanes, values);
  wp_count_vectors(tracer, each_piece, 1, lanes, 1);
  if (!piece->first) wp_count_vectors(tracer, each_merge, 1, lanes, 1);
  return true;
}

const wp_vector_function wp_reduce_piece_function = {"reduce_piece", trace_reduction,
                                                     WP_BUILDS(wp_reduce_pieces)};
