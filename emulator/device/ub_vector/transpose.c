// Transposition, which moves with each element whether it has been written.
#include "emulator/device/ub_vector/issue.h"

enum { ROWS = WP_TRANSPOSED_ROWS, HALF = ROWS / 2, BLOCKS_PER_WORD = 64 / WP_BLOCK_BYTES };

static wp_ub_operand half_of(const wp_block_list *list, int half) {
  wp_ub_operand operand = list->first;
  operand.at += half * list->half_stride * WP_BLOCK_BYTES;
  return operand;
}

// Each row's number among the UB's blocks, in the first repeat.
static void number_rows(const wp_block_list *list, int64_t blocks[ROWS]) {
  for (int row = 0; row < ROWS; row++) {
    const wp_ub_operand half = half_of(list, row / HALF);
    blocks[row] = (half.buffer->offset + wp_block_place(&half, 0, row % HALF)) / WP_BLOCK_BYTES;
  }
}

// Bit i tells of byte i.
static uint32_t written_in(const wp_monitor *monitor, int64_t block) {
  return (uint32_t)(monitor->ub_written[block / BLOCKS_PER_WORD] >>
                    (block % BLOCKS_PER_WORD * WP_BLOCK_BYTES));
}

static void set_written(wp_monitor *monitor, int64_t block, uint32_t bytes) {
  monitor->ub_written[block / BLOCKS_PER_WORD] ^= (uint64_t)(written_in(monitor, block) ^ bytes)
                                                  << (block % BLOCKS_PER_WORD * WP_BLOCK_BYTES);
  monitor->ub_written_end = wp_max(monitor->ub_written_end, (block + 1) * WP_BLOCK_BYTES);
}

// Of one square, whose edge is the elements in a block.
static void move_written(wp_monitor *monitor, int bytes, const int64_t *to, const int64_t *from) {
  const int edge = WP_BLOCK_BYTES / bytes;
  const uint32_t element = (1U << bytes) - 1;
  uint32_t whole = 0;  // in every column
  uint32_t columns[ROWS] = {0};
  for (int row = 0; row < edge; row++) {
    const uint32_t written = written_in(monitor, from[row]);
    if (written == UINT32_MAX) whole |= element << (row * bytes);
    if (written == UINT32_MAX || written == 0) continue;
    for (int column = 0; column < edge; column++)
      columns[column] |= (written >> (column * bytes) & element) << (row * bytes);
  }
  for (int column = 0; column < edge; column++) set_written(monitor, to[column], whole | columns[column]);
}

static bool check(wp_monitor *monitor, wp_dtype type, int64_t repeats, const wp_block_list *dst,
                  const wp_block_list *src) {
  if (!wp_ub_begin(monitor, "transpose", WP_UB_TRANSPOSE_REPEATS, repeats)) return false;
  for (int half = 0; half < 2; half++) {
    const wp_ub_instruction move = {monitor->operation,
                                    WP_BINARY,
                                    wp_repeated(monitor->core, type, repeats, wp_vlanes(type)),
                                    {half_of(dst, half), half_of(src, half)},
                                    .has_wide_strides = true};
    if (!wp_ub_admit(monitor, &move)) return false;
  }
  return monitor->has_data;
}

void wp_ub_transpose(wp_core *core, wp_dtype type, int64_t repeats, wp_block_list dst, wp_block_list src) {
  if (core->monitor && !check(core->monitor, type, repeats, &dst, &src)) return;
  const int bytes = wp_dtypes[type].bytes;
  const wp_repeat_loops *loops = wp_repeat_loops_of(core->loops, type);
  int64_t to[ROWS], from[ROWS];
  number_rows(&dst, to);
  number_rows(&src, from);
  for (int64_t repeat = 0; repeat < repeats; repeat++) {
    for (int row = 0; row < ROWS; row += WP_BLOCK_BYTES / bytes) {
      loops->transpose(core->ub, to + row, from + row);
      if (core->monitor) move_written(core->monitor, bytes, to + row, from + row);
    }
    for (int row = 0; row < ROWS; row++) {
      to[row] += dst.first.repeat_stride;
      from[row] += src.first.repeat_stride;
    }
  }
}
