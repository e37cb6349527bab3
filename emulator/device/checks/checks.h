// The checkers, one file each. Each is false after it has recorded a fault.
#pragma once

#include "emulator/api/operands.h"
#include "emulator/device/dma.h"
#include "emulator/device/tracer.h"

// bounds.c. `verb` is "read" or "write".
bool wp_check_ub_bounds(wp_tracer *tracer, wp_ub_buffer buffer, const wp_rows *rows, const char *verb);
bool wp_check_global_bounds(wp_tracer *tracer, int slot, const wp_rows *rows, const char *verb);

// alignment.c
bool wp_check_aligned(wp_tracer *tracer, wp_ub_buffer buffer, int64_t offset);
bool wp_check_dma_aligned(wp_tracer *tracer, const wp_dma *dma);

// dma_limits.c
bool wp_check_dma_limits(wp_tracer *tracer, const wp_dma *dma);

// gather_offsets.c. `offset` counts values of `value_bytes`, and must stay below `limit`.
bool wp_check_gather_offset(wp_tracer *tracer, wp_ub_buffer buffer, int64_t offset, int64_t value_bytes,
                            int64_t limit);

// vector_operands.c
bool wp_check_vector_operands(wp_tracer *tracer, const wp_vector_instruction *instruction,
                              const wp_ub_buffer buffers[WP_OPERAND_ROLES]);

// uninitialized.c. `buffer` is a wp_ub_buffer. What one batch wrote, the next may not rely on.
bool wp_mark_ub_written(wp_tracer *tracer, const void *buffer, int64_t offset, int64_t bytes);
bool wp_check_ub_written(wp_tracer *tracer, const void *buffer, int64_t offset, int64_t bytes);
void wp_forget_ub(wp_tracer *tracer);

// outputs.c. `slot` is an int.
bool wp_check_first_write(wp_tracer *tracer, const void *slot, int64_t offset, int64_t bytes);
int64_t wp_first_unwritten(const wp_output_shadow *shadow);

// The bits from `first` to below `end` that lie in the same word as `first`.
static inline uint64_t wp_word_bits(int64_t first, int64_t end) {
  uint64_t from_first = ~UINT64_C(0) << (first & 63);
  return end > (first | 63) ? from_first : from_first & ~(~UINT64_C(0) << (end & 63));
}
