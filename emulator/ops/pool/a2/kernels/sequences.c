#include "emulator/ops/pool/a2/kernels/sequences.h"

static wp_ub_operand operand_at(const wp_rows *rows, int64_t row, int64_t column, int64_t repeat_elements) {
  if (!rows->buffer) return wp_scalar(rows->at);
  return wp_strided(rows->buffer, (rows->at + row * rows->pitch + column) * wp_dtypes[rows->type].bytes,
                    repeat_elements / wp_block_elements(rows->type));
}

static void move(wp_repeats work, const wp_rows *to, const wp_rows *from, int64_t row, int64_t column) {
  const bool runs_along = work.form == WP_COUNTER_MODE;
  const wp_ub_operand dst = operand_at(to, row, column, runs_along ? work.lanes : to->pitch);
  const wp_ub_operand src = operand_at(from, row, column, runs_along ? work.lanes : from->pitch);
  if (to->type == from->type) {
    wp_ub_copy(work, dst, src);
  } else {
    wp_ub_cast(work, to->type, dst, from->type, src);
  }
}

// Repeats run along the rows or across them, whichever takes fewer instructions.
void wp_move_rows(wp_core *core, wp_rows to, wp_rows from, int64_t count, int64_t length) {
  const wp_dtype wider = wp_dtypes[to.type].bytes > wp_dtypes[from.type].bytes ? to.type : from.type;
  const int64_t lanes = wp_vlanes(wider);
  const int64_t strips = wp_ceil_div(length, lanes);
  const int64_t bands = wp_ceil_div(count, WP_MOST_REPEATS);
  if (length <= 0) return;
  if (count <= strips * bands) {
    for (wp_turns row = wp_alike(core, count); wp_next(&row);)
      move(wp_counted(core, wider, length), &to, &from, row.turn, 0);
    return;
  }
  for (wp_turns band = wp_alike(core, bands); wp_next(&band);) {
    const int64_t row = band.turn * WP_MOST_REPEATS;
    for (wp_turns strip = wp_alike(core, strips); wp_next(&strip);) {
      const int64_t column = strip.turn * lanes;
      move(wp_repeated(core, wider, wp_min(count - row, WP_MOST_REPEATS), wp_min(length - column, lanes)),
           &to, &from, row, column);
    }
  }
}

void wp_fill_rows(wp_core *core, wp_rows to, int64_t bits, int64_t count, int64_t length) {
  wp_move_rows(core, to, (wp_rows){.type = to.type, .at = bits}, count, length);
}

// A distance in a matrix that is being transposed, in its own rows and columns.
typedef struct {
  int64_t rows, columns;
} distance;

static distance turned(distance self) { return (distance){self.columns, self.rows}; }

static int64_t blocks_in(const wp_rows *matrix, distance self) {
  return (self.rows * matrix->pitch + self.columns) / wp_block_elements(matrix->type);
}

static wp_block_list list_at(const wp_rows *matrix, distance corner, distance repeat, distance half) {
  const int64_t at = matrix->at * wp_dtypes[matrix->type].bytes + blocks_in(matrix, corner) * WP_BLOCK_BYTES;
  return (wp_block_list){{matrix->buffer, at, blocks_in(matrix, (distance){1}), blocks_in(matrix, repeat)},
                         blocks_in(matrix, half)};
}

// A repeat takes a patch of 16 blocks, and the repeats run along the side that has more patches.
void wp_transpose_rows(wp_core *core, wp_rows to, wp_rows from, int64_t count, int64_t length) {
  const int64_t edge = wp_block_elements(from.type);
  const bool is_tall = count % WP_TRANSPOSED_ROWS == 0;
  const distance patch =
      is_tall ? (distance){WP_TRANSPOSED_ROWS, edge} : (distance){edge, WP_TRANSPOSED_ROWS};
  const distance half = is_tall ? (distance){WP_REPEAT_BLOCKS, 0} : (distance){0, WP_REPEAT_BLOCKS};
  const distance turned_half = edge == WP_TRANSPOSED_ROWS ? half : turned(half);
  const int64_t down = count / patch.rows, across = length / patch.columns;
  const distance repeat = down > across ? (distance){patch.rows, 0} : (distance){0, patch.columns};
  const distance next = {patch.rows - repeat.rows, patch.columns - repeat.columns};
  const int64_t repeats = wp_max(down, across);
  for (wp_turns line = wp_alike(core, wp_min(down, across)); wp_next(&line);) {
    for (wp_turns part = wp_alike(core, wp_ceil_div(repeats, WP_MOST_REPEATS)); wp_next(&part);) {
      const int64_t done = part.turn * WP_MOST_REPEATS;
      const distance corner = {line.turn * next.rows + done * repeat.rows,
                               line.turn * next.columns + done * repeat.columns};
      wp_ub_transpose(core, from.type, wp_min(repeats - done, WP_MOST_REPEATS),
                      list_at(&to, turned(corner), turned(repeat), turned_half),
                      list_at(&from, corner, repeat, half));
    }
  }
}

void wp_take_tap(wp_repeats values, wp_repeats indices, const wp_best_taps *best, const wp_best_taps *tap,
                 const wp_ub_operand masks[2]) {
  const wp_ub_operand wins = masks[0], is_nan = masks[1];
  enum { BITS_PER_LANE = 16 };  // the masks are combined as int16
  const wp_repeats bits =
      wp_counted(values.core, WP_INT16, values.repeats * wp_vlanes(values.type) / BITS_PER_LANE);
  wp_ub_compare(values, wins, tap->values, WP_V_GREATER, best->values);
  wp_ub_compare(values, is_nan, tap->values, WP_V_EQUAL, tap->values);
  wp_ub_not(bits, is_nan, is_nan);
  wp_ub_or(bits, wins, wins, is_nan);
  wp_ub_select(indices, best->indices, wins, tap->indices, best->indices);
  wp_ub_binary(values, best->values, best->values, WP_V_MAX_KEEPING, tap->values);
}
