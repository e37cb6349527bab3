// Maps a tile row by row, with each recipe's steps fused into one loop. Nothing reads a tile's buffers
// afterwards, so values go straight from the inputs to the output.
#include "emulator/ops/elementwise/arithmetic.h"

enum { STREAMED_ROW_BYTES = 1024 };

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

// Spare lanes compute on whatever follows, so they may report a zero divisor that is none.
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
      const int own_bytes = i < inputs - 2 ? 1 : bytes;
      in[i] = self.in[i] + row * self.row_step[i];
      step[i] = self.repeats[i] ? 0 : own_bytes;
      if (!self.repeats[i]) continue;
      repeated[i] = splat_element(in[i], own_bytes);
      in[i] = (const char *)&repeated[i];
    }
    char *out = self.out + row * self.row_bytes;
    for (int64_t left = self.row_bytes; left > 0;) {
      wp_words result = apply(op, dtype, in, &zeros);
      int64_t done = WP_VECTOR_BYTES;
      if (left >= done && !self.stream) {
        wp_store(out, result);
      } else if (left >= done && (uintptr_t)out % WP_VECTOR_BYTES == 0) {
        wp_stream(out, result);
      } else {
        done =
            wp_min(left, self.stream ? WP_VECTOR_BYTES - (int64_t)((uintptr_t)out % WP_VECTOR_BYTES) : left);
        wp_store_bytes(out, result, (int)done);
      }
      WP_UNROLL for (int i = 0; i < inputs; i++) in[i] +=
          step[i] * (int64_t)((uint64_t)done / (uint64_t)bytes);
      out += done;
      left -= done;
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
  each(DIV, COMPLEX32) each(DIV, COMPLEX64) \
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
  self.stream = core->stream_outputs && self.row_bytes >= STREAMED_ROW_BYTES;
  for (int i = 0; i < problem->input_count; i++) {
    self.in[i] = core->global[WP_INPUT + i].data + map->input_start[i] * problem->input_bytes[i];
    self.repeats[i] = problem->strides[i][last] == 0;
    self.row_step[i] = last > 0 ? problem->strides[i][last - 1] * problem->input_bytes[i] : 0;
  }
  int64_t at[WP_MAX_RANK] = {0};
  for (int64_t left = map->elements;;) {
    if (loops[problem->op][problem->dtype](&self)) find_zero_divisor(core, &self, problem->value_bytes);
    left -= self.rows * columns;
    if (left == 0) return;
    self.out += self.rows * self.row_bytes;
    for (int axis = last - 2; axis >= map->axis; axis--) {
      bool wraps = ++at[axis] == problem->dims[axis];
      for (int i = 0; i < problem->input_count; i++)
        self.in[i] += (wraps ? 1 - at[axis] : 1) * problem->strides[i][axis] * problem->input_bytes[i];
      if (!wraps) break;
      at[axis] = 0;
    }
  }
}
