// Loads, stores and transposes.
#include <string.h>

#include "emulator/device/checks/checks.h"
#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"

typedef enum { ON_A_BLOCK, ANYWHERE } placement;

// Returns where the active lanes lie, or NULL after a fault.
static char *reach(wp_vmask mask, wp_direction direction, placement place, const wp_ub_buffer *buffer,
                   int64_t at) {
  const int64_t offset = at * mask.bytes;
  wp_monitor *monitor = mask.core->monitor;
  if (monitor) {
    monitor->lanes = (wp_lane_places){offset, mask.bytes};
    bool is_sound = (place == ANYWHERE || wp_check_aligned(monitor, buffer, offset)) &&
                    wp_check_ub_access(monitor, direction, buffer, offset, (int64_t)mask.count * mask.bytes);
    monitor->lanes.bytes = 0;
    if (!is_sound) return NULL;
  }
  return mask.core->ub + buffer->offset + offset;
}

static void load(wp_vmask mask, wp_vreg *result, placement place, const wp_ub_buffer *buffer, int64_t at) {
  const char *from = reach(mask, WP_READS, place, buffer, at);
  wp_vcount(mask, WP_VECTOR_LOADS, 1);
  if (from) mask.core->loops->load(result, from);
}

static void store(wp_vmask mask, placement place, const wp_ub_buffer *buffer, int64_t at,
                  const wp_vreg *values) {
  char *to = reach(mask, WP_WRITES, place, buffer, at);
  wp_vcount(mask, WP_VECTOR_STORES, 1);
  if (to) memcpy(to, values, (size_t)mask.count * mask.bytes);
}

void wp_vload(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, int64_t at) {
  load(mask, result, ON_A_BLOCK, buffer, at);
}

void wp_vload_unaligned(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, int64_t at) {
  load(mask, result, ANYWHERE, buffer, at);
}

void wp_vstore(wp_vmask mask, const wp_ub_buffer *buffer, int64_t at, const wp_vreg *values) {
  store(mask, ON_A_BLOCK, buffer, at, values);
}

void wp_vstore_unaligned(wp_vmask mask, const wp_ub_buffer *buffer, int64_t at, const wp_vreg *values,
                         bool is_last) {
  store(mask, ANYWHERE, buffer, at, values);
  if (is_last) wp_vcount(mask, WP_VECTOR_STORES, 1);
}

void wp_vload_broadcast(wp_vmask mask, wp_vreg *result, const wp_ub_buffer *buffer, int64_t at) {
  const char *from = reach(wp_vmask_of(mask.core, mask.type, 1), WP_READS, ANYWHERE, buffer, at);
  uint64_t bits = 0;
  if (from) memcpy(&bits, from, mask.bytes);
  wp_vcount(mask, WP_VECTOR_LOADS, 1);
  mask.core->loops->fill(result, wp_repeat_bits(bits, mask.bytes));
}

// Returns the first of `count` rows, whose active lanes are those of `row`, or NULL after a fault.
static char *reach_rows(wp_vmask row, wp_direction direction, wp_ub_matrix matrix, int64_t count) {
  for (int64_t i = 0; row.core->monitor && i < count; i++) {
    if (!reach(row, direction, ON_A_BLOCK, matrix.buffer, matrix.at + i * matrix.pitch)) return NULL;
  }
  return row.core->ub + matrix.buffer->offset + matrix.at * row.bytes;
}

static void transpose_square(wp_vmask from_row, wp_vmask to_row, wp_ub_matrix to, wp_ub_matrix from) {
  enum { SQUARE_EFFORT = 400 };
  const char *source = reach_rows(from_row, WP_READS, from, to_row.count);
  char *target = reach_rows(to_row, WP_WRITES, to, from_row.count);
  if (from_row.core->monitor) from_row.core->monitor->effort += SQUARE_EFFORT;
  for (int64_t column = 0; source && target && column < from_row.count; column++) {
    for (int64_t row = 0; row < to_row.count; row++) {
      const int64_t here = row * from.pitch + column;
      const int64_t there = column * to.pitch + row;
      if (from_row.bytes == 2) ((uint16_t *)target)[there] = ((const uint16_t *)source)[here];
      if (from_row.bytes == 4) ((uint32_t *)target)[there] = ((const uint32_t *)source)[here];
    }
  }
}

// It moves a register of a square at a time, however little of the square holds values.
void wp_vtranspose(wp_core *core, wp_dtype type, wp_ub_matrix to, wp_ub_matrix from, int64_t rows,
                   int64_t columns) {
  const int64_t registers = WP_TRANSPOSE_EDGE * WP_TRANSPOSE_EDGE / wp_vlanes(type);
  wp_vfunction(core, "transpose");
  for (wp_turns square = wp_alike(core, wp_ceil_div(columns, WP_TRANSPOSE_EDGE)); wp_next(&square);) {
    const int64_t width = wp_min(columns - square.turn * WP_TRANSPOSE_EDGE, WP_TRANSPOSE_EDGE);
    const int64_t skipped = square.turn * WP_TRANSPOSE_EDGE;
    transpose_square(wp_vmask_of(core, type, width), wp_vmask_of(core, type, rows),
                     (wp_ub_matrix){to.buffer, to.at + skipped * to.pitch, to.pitch},
                     (wp_ub_matrix){from.buffer, from.at + skipped, from.pitch});
    const wp_vmask filled = wp_vmask_of(core, type, wp_ceil_div(rows * width, registers));
    wp_vcount(filled, WP_VECTOR_TRANSPOSES, registers);
  }
}
