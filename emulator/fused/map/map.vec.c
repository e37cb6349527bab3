// Maps a block row by row, straight from the inputs to the output. Only short rows are first expanded, into
// one long one.
#include "emulator/fused/map/arithmetic.h"

enum {
  STREAMED_ROW_BYTES = 512,
  SHORT_ROW_BYTES = 3 * WP_VECTOR_BYTES,
  EXPANDED_BYTES = WP_MAP_BLOCK_BYTES + WP_TENSOR_PADDING
};
_Static_assert(EXPANDED_BYTES <= WP_FUSED_SCRATCH_BYTES / WP_MAX_INPUTS,
               "a block's inputs must fit in the scratch");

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
  if (bytes == 4) return wp_splat((uint32_t)bits);
  return wp_splat((uint32_t)bits * (bytes == 1 ? 0x01010101U : 0x00010001U));
}

// A mask of them.
WP_INLINE wp_words first_bytes(int count) {
  const wp_words byte_numbers = wp_lane_numbers() * 0x04040404 + 0x03020100;
  return (wp_words)((wp_bytes)byte_numbers < (int8_t)count);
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
    // A row may end with part of a vector, and begin with one too, since streaming needs aligned ones.
    uint64_t part = self.stream ? -(uintptr_t)out % WP_VECTOR_BYTES : 0;
    if (left < WP_VECTOR_BYTES) part = (uint64_t)left;
    for (; left > 0; part = (uint64_t)left) {
      wp_words zero = {0};
      if (part > 0) {
        wp_store_bytes(out, apply(op, dtype, in, &zero), (int)part);
        zeros |= zero & first_bytes((int)part);
        WP_UNROLL for (int i = 0; i < inputs; i++) in[i] += step[i] * (int64_t)(part / (uint64_t)bytes);
        out += part;
        left -= (int64_t)part;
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
  return op == WP_DIV && is_integer(dtype) && wp_mask_bits(wp_at_least(zeros, wp_splat(1))) != 0;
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

static void find_zero_divisor(const wp_fused_job *job, wp_fused_thread *thread, const sheet *self,
                              int64_t bytes) {
  static const char zero[sizeof(int32_t)];
  const int64_t first = (self->out - job->outputs[0]) / bytes;
  const int64_t columns = self->row_bytes / bytes;
  for (int64_t row = 0; row < self->rows && first < thread->failed_element; row++) {
    for (int64_t column = 0; column < (self->repeats[1] ? 1 : columns); column++) {
      if (memcmp(self->in[1] + row * self->row_step[1] + column * bytes, zero, (size_t)bytes) != 0) continue;
      thread->failed_element = wp_min(thread->failed_element, first + row * columns + column);
      return;
    }
  }
}

static void map_and_check(const wp_fused_job *job, wp_fused_thread *thread, sheet *self) {
  const wp_map *map = (const wp_map *)job->constants;
  self->stream = job->streams && self->row_bytes >= STREAMED_ROW_BYTES;
  if (loops[map->op][map->dtype](self)) find_zero_divisor(job, thread, self, map->value_bytes);
}

// Both work in whole vectors and in ascending order, so what follows a row overwrites its overrun.
WP_INLINE void copy_over(char *to, const char *from, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += WP_VECTOR_BYTES) wp_store(to + done, wp_load(from + done));
}

WP_INLINE void fill_over(char *to, const char *end, wp_words filler) {
  do {
    wp_store(to, filler);
    to += WP_VECTOR_BYTES;
  } while (to < end);
}

WP_INLINE void repeat_elements(char *to, const char *from, int64_t rows, int64_t row_bytes, int64_t row_step,
                               int bytes) {
  for (int64_t row = 0; row < rows; row++, to += row_bytes)
    fill_over(to, to + row_bytes, splat_element(from + row * row_step, bytes));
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
    copy_over(to, from, all);
  } else {
    // The same row again and again: one at a time at first, and then by doubling.
    int64_t done = 0;
    for (; done < wp_min(all, SHORT_ROW_BYTES); done += row_bytes) copy_over(to + done, from, row_bytes);
    for (; done < all; done *= 2) copy_over(to + done, to, wp_min(done, all - done));
  }
}

// Whether the input lies as the output does, from `axis` on.
static bool is_whole(const wp_map *map, int axis, int input) {
  for (; axis < map->shape.rank; axis++) {
    if (map->strides[input][axis] == 0) return false;
  }
  return true;
}

static void next_sheet(const wp_map *map, const wp_box *box, int64_t at[WP_MAX_RANK], sheet *self) {
  self->out += self->rows * self->row_bytes;
  for (int axis = map->shape.rank - 3; axis >= 0; axis--) {
    const bool wraps = at[axis] == box->extent[axis] - 1;
    const int64_t move = wraps ? -at[axis] : 1;
    at[axis] += move;
    for (int i = 0; i < map->input_count; i++)
      self->in[i] += move * map->strides[i][axis] * map->input_bytes[i];
    if (!wraps) return;
  }
}

static sheet first_sheet(const wp_fused_job *job, const wp_box *box) {
  const wp_map *map = (const wp_map *)job->constants;
  const int last = map->shape.rank - 1;
  sheet self = {.rows = last > 0 ? box->extent[last - 1] : 1,
                .row_bytes = box->extent[last] * map->value_bytes};
  self.out = job->outputs[0] + wp_element_number(&map->shape, box->first) * map->value_bytes;
  for (int i = 0; i < map->input_count; i++) {
    self.in[i] = job->inputs[i];
    for (int axis = 0; axis <= last; axis++)
      self.in[i] += box->first[axis] * map->strides[i][axis] * map->input_bytes[i];
    self.repeats[i] = map->strides[i][last] == 0;
    self.row_step[i] = last > 0 ? map->strides[i][last - 1] * map->input_bytes[i] : 0;
  }
  return self;
}

int64_t WP_FOR_HOST(wp_map_block)(const wp_fused_job *job, wp_fused_thread *thread,
                                  const wp_fused_step *step) {
  const wp_map *map = (const wp_map *)job->constants;
  const wp_box *box = &step->outputs;
  const int last = map->shape.rank - 1;
  int outermost = 0;  // of the axes along which the box extends
  while (outermost < last && box->extent[outermost] == 1) outermost++;
  int64_t elements = 1;
  for (int axis = outermost; axis <= last; axis++) elements *= box->extent[axis];
  sheet self = first_sheet(job, box);
  sheet flat = {.out = self.out, .rows = 1, .row_bytes = elements * map->value_bytes};
  const bool flattens = outermost < last && self.row_bytes < SHORT_ROW_BYTES;
  char *expanded[WP_MAX_INPUTS] = {0};
  for (int i = 0; i < map->input_count; i++) {
    if (flattens && !is_whole(map, outermost, i)) expanded[i] = thread->scratch + (int64_t)i * EXPANDED_BYTES;
    flat.in[i] = expanded[i] ? expanded[i] : self.in[i];
  }
  int64_t at[WP_MAX_RANK] = {0};
  for (int64_t done = 0; done < elements; done += self.rows * box->extent[last]) {
    if (done) next_sheet(map, box, at, &self);
    if (!flattens) map_and_check(job, thread, &self);
    for (int i = 0; i < map->input_count; i++) {
      if (expanded[i])
        expand(&self, i, box->extent[last], map->input_bytes[i], expanded[i] + done * map->input_bytes[i]);
    }
  }
  if (flattens) map_and_check(job, thread, &flat);
  return 1;
}
