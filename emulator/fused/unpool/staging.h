// Stages rows of a block's windows. The lanes check each index, and turn it into a place among the sums.
#pragma once

#include "emulator/fused/unpool/routine.h"
#include "emulator/host/floats.h"

enum {
  SLICE_LANES = WP_UNPOOL_SLICE + WP_LANES,
  RUN_LANES = 512,  // to which short rows are joined
};

// Staging goes by runs of consecutive windows and channels: a few rows, or one, or one window's channels.
typedef struct {
  wp_range windows;  // along W
  int64_t channels, rows;
} run_shape;

typedef struct {
  // For each lane of the rows in a run.
  run_shape listed;
  uint32_t first_column[SLICE_LANES], columns[SLICE_LANES], channel[SLICE_LANES];
  // The same, for what its row adds to reach_of_run.
  uint32_t row_shift[RUN_LANES + WP_LANES], row_growth[RUN_LANES + WP_LANES];
  // For each lane of the staged rows.
  uint32_t targets[SLICE_LANES];
  union {
    float values[SLICE_LANES];
    uint32_t bits[SLICE_LANES];
  } terms;
  const char *upcoming;  // results to fetch meanwhile, or NULL
} stage;

// A wp_divider for the lanes.
typedef struct {
  uint32_t magic, shift;
} lane_divider;

// What is the same for all the lanes of a run.
typedef struct {
  uint32_t width, height, plane;
  lane_divider by_width, by_height;
  uint32_t first[WP_AXES], extent[WP_AXES];       // of the block
  uint32_t first_slice, slices, first_row, rows;  // that the first window reaches
  struct {
    uint32_t height, width, channels;
  } held;            // of the tensor that holds the sums
  uint32_t nothing;  // the bits of a term that changes no sum
  bool is_cut;       // the block has only a part of each plane
} run_frame;

// What is fixed in one build of the loop.
typedef struct {
  bool is_wide;  // indices have 64 bits
  bool has_depth;
} loop_form;

// The rows that a run's windows reach, before the tables adjust that for each lane.
WP_INLINE wp_range reach_of_run(const wp_unpooling *unpooling, int64_t rows, int64_t first) {
  const wp_window_geometry *geometry = &unpooling->pooling.geometry;
  if (rows == 1) return wp_reached_inputs(geometry, unpooling->is_adaptive, WP_H, first);
  if (unpooling->is_adaptive) return (wp_range){0};
  return (wp_range){first * geometry->stride[WP_H] - geometry->padding[WP_H],
                    wp_window_reach(geometry, WP_H)};
}

static void list_lanes(const wp_unpooling *unpooling, run_shape shape, stage *own) {
  if (memcmp(&own->listed, &shape, sizeof shape) == 0) return;
  own->listed = shape;
  const wp_window_geometry *geometry = &unpooling->pooling.geometry;
  const int64_t row_lanes = shape.windows.count * shape.channels;
  for (int64_t window = 0, i = 0; window < shape.windows.count; window++) {
    const wp_range reach =
        wp_reached_inputs(geometry, unpooling->is_adaptive, WP_W, shape.windows.first + window);
    for (int64_t channel = 0; channel < shape.channels; channel++, i++) {
      own->first_column[i] = (uint32_t)reach.first;
      own->columns[i] = (uint32_t)reach.count;
      own->channel[i] = (uint32_t)channel;
    }
  }
  memset(own->row_shift, 0, sizeof own->row_shift);
  memset(own->row_growth, 0, sizeof own->row_growth);
  for (int64_t row = 0, i = 0; shape.rows > 1 && row < shape.rows; row++) {
    const wp_range change = unpooling->is_adaptive ? wp_reached_inputs(geometry, true, WP_H, row)
                                                   : (wp_range){row * geometry->stride[WP_H]};
    for (int64_t lane = 0; lane < row_lanes; lane++, i++) {
      own->first_column[i] = own->first_column[lane];
      own->columns[i] = own->columns[lane];
      own->channel[i] = own->channel[lane];
      own->row_shift[i] = (uint32_t)change.first;
      own->row_growth[i] = (uint32_t)change.count;
    }
  }
}

WP_INLINE wp_words divide(wp_words numbers, lane_divider by) {
  return (wp_multiply_high(numbers, by.magic) + numbers) >> by.shift;
}

// Of 64-bit indices, the lower halves; or the upper ones, if `from` is 4 bytes further on.
WP_INLINE wp_words load_halves(const char *from) { return (wp_words)wp_load_every_second(WP_FLOAT32, from); }

// Sets the targets of a vector, from this lane of the tables on. Returns the lanes whose indices are wrong.
WP_INLINE uint32_t aim_lanes(loop_form form, const run_frame *frame, stage *own, int64_t lane,
                             const char *index, int64_t staged) {
  const wp_words indices = form.is_wide ? load_halves(index) : wp_load(index);
  const wp_words row = divide(indices, frame->by_width);
  const wp_words w = indices - row * frame->width;
  const wp_words d = form.has_depth ? divide(row, frame->by_height) : wp_splat(0);
  const wp_words h = row - d * frame->height;
  const wp_words row_shift = wp_load(own->row_shift + wp_min(lane, RUN_LANES));
  const wp_words row_growth = wp_load(own->row_growth + wp_min(lane, RUN_LANES));
  wp_mask wrong = wp_or(wp_at_least(indices, wp_splat(frame->plane)),
                        wp_at_least(h - frame->first_row - row_shift, frame->rows + row_growth));
  wrong = wp_or(wrong, wp_at_least(w - wp_load(own->first_column + lane), wp_load(own->columns + lane)));
  if (form.has_depth) wrong = wp_or(wrong, wp_at_least(d - frame->first_slice, wp_splat(frame->slices)));
  if (form.is_wide) wrong = wp_or(wrong, wp_at_least(load_halves(index + 4), wp_splat(1)));
  // A term for another block, or for nowhere, goes to this one's first sum.
  wp_mask elsewhere = wrong;
  wp_words place = indices;
  if (frame->is_cut) {
    const wp_words at[WP_AXES] = {d - frame->first[WP_D], h - frame->first[WP_H], w - frame->first[WP_W]};
    WP_UNROLL for (int axis = form.has_depth ? WP_D : WP_H; axis < WP_AXES; axis++) {
      elsewhere = wp_or(elsewhere, wp_at_least(at[axis], wp_splat(frame->extent[axis])));
    }
    const wp_words held_row = form.has_depth ? at[WP_D] * frame->held.height + at[WP_H] : at[WP_H];
    place = held_row * frame->held.width + at[WP_W];
    uint32_t *terms = own->terms.bits + staged;
    wp_store(terms, wp_select(elsewhere, wp_splat(frame->nothing), wp_load(terms)));
  }
  if (frame->held.channels > 1) place = place * frame->held.channels + wp_load(own->channel + lane);
  wp_store(own->targets + staged, wp_select(elsewhere, wp_splat(0), place));
  return wp_mask_bits(wrong);
}

// A run: `count` consecutive elements of the inputs, and where they lie in the tables and among the staged.
typedef struct {
  int64_t element, count;
  int64_t lane, place;
} run;

// Staging leaves memory idle, and the clearing that follows waits for it. So each vector fetches the results
// of as many 2 by 2 windows. Returns those that come next.
WP_INLINE const char *fetch_results(const char *results) {
  enum { BYTES = 4 * WP_VECTOR_BYTES, INTO_L2 = 2 };
  WP_UNROLL for (int line = 0; line < BYTES; line += WP_CACHE_LINE) {
    __builtin_prefetch(results + line, 1, INTO_L2);
  }
  return results + BYTES;
}

// Returns the first element whose index is wrong, or INT64_MAX.
WP_INLINE int64_t aim_run(loop_form form, run_frame frame, stage *own, const char *indices, run self) {
  const int64_t bytes = form.is_wide ? 8 : 4;
  int64_t failed = INT64_MAX;
  const char *upcoming = own->upcoming;
  for (int64_t done = 0; done < self.count; done += WP_LANES) {
    const char *index = indices + (self.element + done) * bytes;
    __builtin_prefetch(index + WP_PREFETCH_BYTES);
    if (WP_LANES * bytes > WP_CACHE_LINE) __builtin_prefetch(index + WP_PREFETCH_BYTES + WP_CACHE_LINE);
    if (upcoming) upcoming = fetch_results(upcoming);
    const uint32_t wrong = aim_lanes(form, &frame, own, self.lane + done, index, self.place + done);
    if (__builtin_expect(wrong == 0, 1)) continue;
    const int64_t first = done + __builtin_ctz(wrong);  // may lie past the run's end
    if (first < self.count) failed = wp_min(failed, self.element + first);
  }
  own->upcoming = upcoming;
  return failed;
}

// A sum starts at +0, so a lone -0 must lose its sign, unless it is only copied.
WP_INLINE void widen_terms(wp_dtype dtype, bool copies, stage *own, const char *grads, run self) {
  const wp_floats zero = (wp_floats)wp_splat(copies ? WP_SIGN_BIT : 0);
  for (int64_t done = 0; done < self.count; done += WP_LANES) {
    const char *grad = grads + (self.element + done) * wp_value_bytes(dtype);
    __builtin_prefetch(grad + WP_PREFETCH_BYTES);
    wp_store(own->terms.bits + self.place + done, (wp_words)(zero + wp_load_values(dtype, grad)));
  }
}

WP_INLINE int64_t stage_run(const wp_fused_job *job, const wp_unpool_setup *setup, const run_frame *frame,
                            stage *own, run self) {
  const wp_pooling *pooling = &setup->unpooling.pooling;
  const bool copies = setup->unpooling.copies;
  // A float16 that is only set keeps its bits, as if it were a bfloat16.
  switch (setup->adding == WP_SETS_HALVES ? WP_BFLOAT16 : pooling->dtype) {
    case WP_FLOAT32: widen_terms(WP_FLOAT32, copies, own, job->inputs[0], self); break;
    case WP_FLOAT16: widen_terms(WP_FLOAT16, copies, own, job->inputs[0], self); break;
    default: widen_terms(WP_BFLOAT16, copies, own, job->inputs[0], self);
  }
  const bool has_depth = pooling->geometry.input[WP_D] > 1;
  if (pooling->index_bytes == 8) {
    return has_depth ? aim_run((loop_form){true, true}, *frame, own, job->inputs[1], self)
                     : aim_run((loop_form){true, false}, *frame, own, job->inputs[1], self);
  }
  return has_depth ? aim_run((loop_form){false, true}, *frame, own, job->inputs[1], self)
                   : aim_run((loop_form){false, false}, *frame, own, job->inputs[1], self);
}
