// Maps a tile row by row, with each recipe's steps fused into one loop. Nothing reads a tile's buffers
// afterwards, so values go straight from the inputs to the output. Only short rows are first expanded, into
// one long one.
#include "emulator/device/rows.h"
#include "emulator/ops/elementwise/arithmetic.h"

enum {
  STREAMED_ROW_BYTES = 512,
  SHORT_ROW_BYTES = 3 * WP_VECTOR_BYTES,
  EXPANDED_BYTES = WP_SCRATCH_BYTES / WP_MAX_INPUTS
};
_Static_assert(EXPANDED_BYTES > WP_MAX_UB_BYTES / 3 + WP_TENSOR_PADDING,
               "a tile shares the UB with two buffers at least");

// Rows of the last axis, along the axis before it.
typedef struct {
  const char *in[WP_MAX_INPUTS];
  char *out;
  int64_t rows, row_bytes;
  int64_t row_step[WP_MAX_INPUTS];  // bytes
  bool repeats[WP_MAX_INPUTS];      // one element along the row
  bool stream;
} sheet;

WP_INLINE wp_words splat_element(const char *from, int bytes) {
  uint64_t bits = 0;
  memcpy(&bits, from, (size_t)bytes);
  if (bytes == 8) return (wp_words)((wp_pairs){0} + bits);
  return wp_splat((uint32_t)bits * (bytes == 1 ? 0x01010101U : bytes == 2 ? 0x00010001U : 1));
}

WP_INLINE wp_words first_bytes(int count) {
  wp_words numbers = wp_lane_numbers() * 0x04040404 + 0x03020100;
  return (wp_words)((wp_bytes)numbers < (int8_t)count);
}

// Returns whether an integer divisor was 0.
WP_INLINE bool map_sheet(const sheet *shared, wp_elementwise_op op, wp_dtype dtype) {
  const sheet self = *shared;
  const int inputs = op == WP_SELECT_OP ? 3 : 2;
  const int bytes = element_bytes(dtype);
  wp_words zeros = {0};
  for (int64_t row = 0; row < self.rows; row++) {
    wp_words repeated[WP_MAX_INPUTS];
    const char *in[WP_MAX_INPUTS] = {0};
    int64_t step[WP_MAX_INPUTS] = {0};  // bytes per element
    WP_UNROLL for (int i = 0; i < inputs; i++) {
      const int own_bytes = input_bytes(op, dtype, i);
      in[i] = self.in[i] + row * self.row_step[i];
      step[i] = self.repeats[i] ? 0 : own_bytes;
      if (!self.repeats[i]) continue;
      repeated[i] = splat_element(in[i], own_bytes);
      in[i] = (const char *)&repeated[i];
    }
    char *out = self.out + row * self.row_bytes;
    int64_t left = self.row_bytes;
    // Streaming needs aligned vectors.
    int64_t done = self.stream ? (int64_t)(-(uintptr_t)out % WP_VECTOR_BYTES) : 0;
    for (done = wp_min(done ? done : WP_VECTOR_BYTES, left); left > 0; done = wp_min(WP_VECTOR_BYTES, left)) {
      wp_words zero = {0};
      if (done < WP_VECTOR_BYTES) {
        wp_store_bytes(out, apply(op, dtype, in, &zero), (int)done);
        zeros |= zero & first_bytes((int)done);
        WP_UNROLL for (int i = 0; i < inputs; i++) in[i] +=
            step[i] * (int64_t)((uint64_t)done / (uint64_t)bytes);
        out += done;
        left -= done;
      }
      for (; left >= WP_VECTOR_BYTES; left -= WP_VECTOR_BYTES, out += WP_VECTOR_BYTES) {
        wp_words result = apply(op, dtype, in, &zero);
        zeros |= zero;
        WP_UNROLL for (int i = 0; i < inputs; i++) in[i] += step[i] * (WP_VECTOR_BYTES / bytes);
        if (self.stream) {
          WP_UNROLL for (int i = 0; i < inputs; i++) __builtin_prefetch(in[i] + WP_PREFETCH_BYTES, 0, 2);
          wp_stream(out, result);
        } else {
          wp_store(out, result);
        }
      }
    }
  }
  return divides_integers(op, dtype) && wp_mask_bits(wp_less((wp_ints){0}, (wp_ints)(zeros >> 1))) != 0;
}

typedef bool sheet_loop(const sheet *self);

#define LOOP(op, dtype) \
  static bool op##_##dtype(const sheet *self) { return map_sheet(self, WP_##op, WP_##dtype); }
#define ROW(op, dtype) [WP_##op][WP_##dtype] = op##_##dtype,

// Select only moves bits, so one type of each size serves.
// clang-format off
#define EACH_LOOP(each) \
  each(DIV, FLOAT32) each(DIV, FLOAT16) each(DIV, BFLOAT16) each(DIV, INT8) each(DIV, UINT8) each(DIV, INT32) \
  each(DIV, COMPLEX32) each(DIV, COMPLEX64) each(DIV_BY_FLOAT32, FLOAT16) each(DIV_BY_FLOAT32, BFLOAT16) \
  each(ADD, FLOAT32) each(ADD, FLOAT16) each(ADD, BFLOAT16) each(ADD, INT8) each(ADD, INT32) each(ADD, INT64) \
  each(MAXIMUM, FLOAT32) each(MAXIMUM, FLOAT16) each(MAXIMUM, BFLOAT16) each(MAXIMUM, INT8) each(MAXIMUM, INT32) \
  each(MAXIMUM, INT64) \
  each(SELECT_OP, INT8) each(SELECT_OP, FLOAT16) each(SELECT_OP, INT32) each(SELECT_OP, INT64)

EACH_LOOP(LOOP)

static sheet_loop *const loops[WP_ELEMENTWISE_OPS][WP_DTYPE_COUNT] = {
  EACH_LOOP(ROW)
  [WP_SELECT_OP][WP_UINT8] = SELECT_OP_INT8, [WP_SELECT_OP][WP_BFLOAT16] = SELECT_OP_FLOAT16,
  [WP_SELECT_OP][WP_FLOAT32] = SELECT_OP_INT32,
};
// clang-format on

static void find_zero_divisor(wp_core *core, const sheet *self, int64_t bytes) {
  static const char zero[sizeof(int32_t)];
  const int64_t first = (self->out - core->global[WP_OUTPUT].data) / bytes;
  const int64_t columns = self->row_bytes / bytes;
  for (int64_t row = 0; row < self->rows && first < core->failure.element; row++) {
    for (int64_t column = 0; column < (self->repeats[1] ? 1 : columns); column++) {
      if (memcmp(self->in[1] + row * self->row_step[1] + column * bytes, zero, (size_t)bytes) != 0) continue;
      wp_core_fail(core, first + row * columns + column, "integer division by zero");
      return;
    }
  }
}

static void map_and_check(wp_core *core, const wp_broadcast *problem, sheet *self) {
  self->stream = core->stream_outputs && self->row_bytes >= STREAMED_ROW_BYTES;
  if (loops[problem->op][problem->dtype](self)) find_zero_divisor(core, self, problem->value_bytes);
}

WP_INLINE void repeat_elements(char *to, const char *from, int64_t rows, int64_t row_bytes, int64_t row_step,
                               int bytes) {
  for (int64_t row = 0; row < rows; row++, to += row_bytes)
    wp_fill_over(to, to + row_bytes, splat_element(from + row * row_step, bytes));
}

// Writes one input's part of the sheet as a single row, and may overrun it.
static void expand(const sheet *self, int input, int64_t columns, int64_t bytes, char *to) {
  const char *from = self->in[input];
  const int64_t row_bytes = columns * bytes;
  const int64_t all = self->rows * row_bytes;
  if (self->repeats[input]) {
    switch (bytes) {
      case 1: repeat_elements(to, from, self->rows, row_bytes, self->row_step[input], 1); break;
      case 2: repeat_elements(to, from, self->rows, row_bytes, self->row_step[input], 2); break;
      case 4: repeat_elements(to, from, self->rows, row_bytes, self->row_step[input], 4); break;
      default: repeat_elements(to, from, self->rows, row_bytes, self->row_step[input], 8);
    }
  } else if (self->row_step[input]) {
    wp_copy_over(to, from, all);
  } else {
    // The same row again and again: one at a time at first, and then by doubling.
    int64_t done = 0;
    for (; done < wp_min(all, SHORT_ROW_BYTES); done += row_bytes) wp_copy_over(to + done, from, row_bytes);
    for (; done < all; done *= 2) wp_copy_over(to + done, to, wp_min(done, all - done));
  }
}

static bool is_whole(const wp_tile_map *map, int input) {
  for (int axis = map->axis; axis < map->problem->rank; axis++) {
    if (map->problem->strides[input][axis] == 0) return false;
  }
  return true;
}

static void next_sheet(const wp_tile_map *map, int64_t at[WP_MAX_RANK], sheet *self) {
  const wp_broadcast *problem = map->problem;
  self->out += self->rows * self->row_bytes;
  for (int axis = problem->rank - 3; axis >= map->axis; axis--) {
    bool wraps = ++at[axis] == problem->dims[axis];
    for (int i = 0; i < problem->input_count; i++)
      self->in[i] += (wraps ? 1 - at[axis] : 1) * problem->strides[i][axis] * problem->input_bytes[i];
    if (!wraps) return;
    at[axis] = 0;
  }
}

void WP_FOR_HOST(wp_map_tile)(wp_core *core, const void *descriptor) {
  const wp_tile_map *map = descriptor;
  const wp_broadcast *problem = map->problem;
  const int last = problem->rank - 1;
  const int64_t columns = map->axis == last ? map->extent : problem->dims[last];
  sheet self = {.out = core->global[WP_OUTPUT].data + map->output_start * problem->value_bytes,
                .rows = map->axis == last       ? 1
                        : map->axis == last - 1 ? map->extent
                                                : problem->dims[last - 1],
                .row_bytes = columns * problem->value_bytes};
  sheet flat = {.out = self.out, .rows = 1, .row_bytes = map->elements * problem->value_bytes};
  const bool flattens = map->axis < last && self.row_bytes < SHORT_ROW_BYTES;
  char *expanded[WP_MAX_INPUTS] = {0};
  for (int i = 0; i < problem->input_count; i++) {
    self.in[i] = core->global[WP_INPUT + i].data + map->input_start[i] * problem->input_bytes[i];
    self.repeats[i] = problem->strides[i][last] == 0;
    self.row_step[i] = last > 0 ? problem->strides[i][last - 1] * problem->input_bytes[i] : 0;
    if (flattens && !is_whole(map, i)) expanded[i] = core->scratch + (int64_t)i * EXPANDED_BYTES;
    flat.in[i] = expanded[i] ? expanded[i] : self.in[i];
  }
  int64_t at[WP_MAX_RANK] = {0};
  for (int64_t done = 0; done < map->elements; done += self.rows * columns) {
    if (done) next_sheet(map, at, &self);
    if (!flattens) map_and_check(core, problem, &self);
    for (int i = 0; i < problem->input_count; i++) {
      if (expanded[i])
        expand(&self, i, columns, problem->input_bytes[i], expanded[i] + done * problem->input_bytes[i]);
    }
  }
  if (!flattens) return;
  core->scratch_owner = NULL;
  map_and_check(core, problem, &flat);
}
