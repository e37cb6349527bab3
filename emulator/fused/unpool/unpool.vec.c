// Takes a row of windows at a time. The lanes check its indices and turn them into places among the block's
// sums, and scalar code then adds its gradients there, in the plan's order.
#include "emulator/fused/runs.h"
#include "emulator/fused/unpool/routine.h"
#include "emulator/host/floats.h"

enum {
  SPARE = WP_UNPOOL_SUMS + 2 * WP_LANES,  // sums for the terms of other blocks
  ROW_LANES = WP_UNPOOL_ROW + WP_LANES,
};

typedef struct {
  float sums[SPARE + WP_LANES];
  // For each window and channel of a row.
  uint32_t first_column[ROW_LANES], columns[ROW_LANES], channel[ROW_LANES];
  uint32_t targets[ROW_LANES];
  float terms[ROW_LANES];
  uint16_t sequence[WP_AXES][WP_UNPOOL_ROW];  // of the windows in a round
  wp_range listed;                            // the windows that the columns are for
  int64_t listed_channels;
} scratch;
_Static_assert(sizeof(scratch) <= WP_FUSED_SCRATCH_BYTES, "the tables must fit in the scratch");

typedef struct {
  const wp_fused_job *job;
  const wp_unpool_setup *setup;
  wp_fused_thread *thread;
  scratch *scratch;
  wp_box box;
  wp_range windows[WP_AXES];
  int64_t steps[WP_AXES];  // in the round's sequence
  bool ascends;            // along W
} block;

WP_INLINE wp_range reach_of(const wp_unpooling *unpooling, int axis, int64_t window) {
  return wp_reached_inputs(&unpooling->pooling.geometry, unpooling->is_adaptive, axis, window);
}

static void list_columns(const block *self) {
  scratch *own = self->scratch;
  const wp_range windows = self->windows[WP_W];
  const int64_t channels = self->box.extent[WP_CHANNELS_AXIS];
  if (own->listed.first == windows.first && own->listed.count == windows.count &&
      own->listed_channels == channels)
    return;
  own->listed = windows;
  own->listed_channels = channels;
  for (int64_t window = 0, i = 0; window < windows.count; window++) {
    const wp_range reach = reach_of(&self->setup->unpooling, WP_W, windows.first + window);
    for (int64_t channel = 0; channel < channels; channel++, i++) {
      own->first_column[i] = (uint32_t)reach.first;
      own->columns[i] = (uint32_t)reach.count;
      own->channel[i] = (uint32_t)channel;
    }
  }
}

// Returns how many windows these parts of the walk hold.
static int64_t list_walk(wp_walk walk, unsigned parts, uint16_t *sequence) {
  const int64_t groups = walk.windows / walk.phases;
  int64_t count = 0;
  for (int64_t first = 0; first < groups; first += walk.chunk) {
    const int64_t end = wp_min(first + walk.chunk, groups);
    if (!(parts & (end - first == walk.chunk ? WP_FULL_CHUNKS : WP_LAST_CHUNK))) continue;
    for (int64_t phase = 0; phase < walk.phases; phase++) {
      for (int64_t group = first; group < end; group++)
        sequence[count++] = (uint16_t)(group * walk.phases + phase);
    }
  }
  for (int64_t left = groups * walk.phases; (parts & WP_LEFTOVERS) && left < walk.windows; left++)
    sequence[count++] = (uint16_t)left;
  return count;
}

// What is the same for all the lanes of a row. Coordinates are on the axes D, H and W.
typedef struct {
  uint32_t width, height, magic[2], shift[2];
  uint32_t first[WP_AXES], extent[WP_AXES], channels;  // of the block
  uint32_t first_slice, slices, first_row, rows;       // that the windows reach
  uint32_t plane_start;                                // among the sums
  bool has_depth, is_cut;
} row_frame;

WP_INLINE wp_words divide(const row_frame *frame, int which, wp_words numbers) {
  return (wp_multiply_high(numbers, frame->magic[which]) + numbers) >> frame->shift[which];
}

// Returns the lanes whose indices are wrong.
WP_INLINE uint32_t aim_lanes(const row_frame *frame, scratch *own, int64_t first, wp_words indices,
                             wp_words upper) {
  const wp_words row = divide(frame, 0, indices);
  const wp_words w = indices - row * frame->width;
  const wp_words d = frame->has_depth ? divide(frame, 1, row) : wp_splat(0);
  const wp_words h = row - d * frame->height;
  const wp_ints wrong = ((upper | indices >> 31) != 0) | (d - frame->first_slice >= frame->slices) |
                        (h - frame->first_row >= frame->rows) |
                        (w - wp_load(own->first_column + first) >= wp_load(own->columns + first));
  wp_ints elsewhere = wrong;
  wp_words place = indices;
  if (frame->is_cut) {
    const wp_words at[WP_AXES] = {d - frame->first[WP_D], h - frame->first[WP_H], w - frame->first[WP_W]};
    WP_UNROLL for (int axis = 0; axis < WP_AXES; axis++) elsewhere |= at[axis] >= frame->extent[axis];
    place = (at[WP_D] * frame->extent[WP_H] + at[WP_H]) * frame->extent[WP_W] + at[WP_W];
  }
  if (frame->channels > 1) place = place * frame->channels + wp_load(own->channel + first);
  wp_store(own->targets + first, wp_select(wp_less(elsewhere, (wp_ints){0}), SPARE + wp_lane_numbers(),
                                           place + frame->plane_start));
  return wp_sign_bits(wrong);
}

// Stages `count` consecutive windows and channels, from this element of the inputs on.
WP_INLINE void stage_run(const block *self, const row_frame *frame, int64_t element, int64_t first,
                         int64_t count) {
  const wp_pooling *pooling = &self->setup->unpooling.pooling;
  const wp_dtype dtype = pooling->dtype;
  const bool is_wide = pooling->index_bytes == 8;
  const char *grads = self->job->inputs[0] + element * wp_value_bytes(dtype);
  const char *indices = self->job->inputs[1] + element * pooling->index_bytes;
  scratch *own = self->scratch;
  for (int64_t done = 0; done < count; done += WP_LANES) {
    const char *grad = grads + done * wp_value_bytes(dtype);
    const char *index = indices + done * (is_wide ? 8 : 4);
    __builtin_prefetch(grad + WP_PREFETCH_BYTES);
    __builtin_prefetch(index + WP_PREFETCH_BYTES);
    __builtin_prefetch(index + WP_PREFETCH_BYTES + (is_wide ? WP_VECTOR_BYTES : 0));
    wp_store(own->terms + first + done, (wp_words)wp_load_values(dtype, grad));
    const wp_words lower = is_wide ? (wp_words)wp_load_every_second(WP_FLOAT32, index) : wp_load(index);
    const wp_words upper = is_wide ? (wp_words)wp_load_every_second(WP_FLOAT32, index + 4) : wp_splat(0);
    const uint32_t wrong =
        aim_lanes(frame, own, first + done, lower, upper) & ((1U << wp_min(count - done, WP_LANES)) - 1);
    if (wrong)
      self->thread->failed_element =
          wp_min(self->thread->failed_element, element + done + __builtin_ctz(wrong));
  }
}

WP_INLINE void add_terms(scratch *own, int64_t first, int64_t count) {
  for (int64_t i = first; i < first + count; i++) own->sums[own->targets[i]] += own->terms[i];
}

WP_INLINE void add_row(const block *self, const row_frame *frame, int64_t element) {
  const int64_t all_channels = self->setup->unpooling.pooling.channels;
  const int64_t channels = frame->channels;
  const int64_t windows = self->windows[WP_W].count;
  const int64_t run = channels == all_channels ? windows * channels : channels;
  for (int64_t first = 0; first < windows * channels; first += run, element += all_channels)
    stage_run(self, frame, element, first, run);
  scratch *own = self->scratch;
  if (self->ascends) {
    add_terms(own, 0, windows * channels);
  } else if (channels == 1) {
    for (int64_t i = 0; i < self->steps[WP_W]; i++) add_terms(own, own->sequence[WP_W][i], 1);
  } else {
    for (int64_t i = 0; i < self->steps[WP_W]; i++)
      add_terms(own, own->sequence[WP_W][i] * channels, channels);
  }
}

static row_frame frame_of(const block *self) {
  const wp_unpool_setup *setup = self->setup;
  const int64_t *input = setup->unpooling.pooling.geometry.input;
  row_frame frame = {(uint32_t)input[WP_W],
                     (uint32_t)input[WP_H],
                     {(uint32_t)setup->by_width.magic, (uint32_t)setup->by_height.magic},
                     {(uint32_t)setup->by_width.shift, (uint32_t)setup->by_height.shift},
                     .channels = (uint32_t)self->box.extent[WP_CHANNELS_AXIS],
                     .has_depth = input[WP_D] > 1,
                     .is_cut = wp_volume(self->box.extent + 1) < wp_volume(input)};
  for (int axis = 0; axis < WP_AXES; axis++) {
    frame.first[axis] = (uint32_t)self->box.first[axis + 1];
    frame.extent[axis] = (uint32_t)self->box.extent[axis + 1];
  }
  return frame;
}

static void add_round(const block *shared) {
  const block self = *shared;
  const wp_unpooling *unpooling = &self.setup->unpooling;
  const int64_t *output = unpooling->pooling.geometry.output;
  row_frame frame = frame_of(&self);
  for (int64_t plane = 0; plane < self.box.extent[WP_PLANES_AXIS]; plane++) {
    frame.plane_start = (uint32_t)(plane * wp_volume(self.box.extent + 1)) * frame.channels;
    for (int64_t i = 0; i < self.steps[WP_D]; i++) {
      const int64_t d = self.windows[WP_D].first + self.scratch->sequence[WP_D][i];
      const wp_range slices = reach_of(unpooling, WP_D, d);
      frame.first_slice = (uint32_t)slices.first;
      frame.slices = (uint32_t)slices.count;
      const int64_t slice = (self.box.first[WP_PLANES_AXIS] + plane) * output[WP_D] + d;
      for (int64_t j = 0; j < self.steps[WP_H]; j++) {
        const int64_t h = self.windows[WP_H].first + self.scratch->sequence[WP_H][j];
        const wp_range rows = reach_of(unpooling, WP_H, h);
        frame.first_row = (uint32_t)rows.first;
        frame.rows = (uint32_t)rows.count;
        const int64_t window = (slice * output[WP_H] + h) * output[WP_W] + self.windows[WP_W].first;
        add_row(&self, &frame, window * unpooling->pooling.channels + self.box.first[WP_CHANNELS_AXIS]);
      }
    }
  }
}

static void add_windows(block *self) {
  const wp_unpooling *unpooling = &self->setup->unpooling;
  wp_scatter_order order = {.round_count = 1, .rounds = {{WP_WHOLE_WALK, WP_WHOLE_WALK, WP_WHOLE_WALK}}};
  int64_t counts[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    self->windows[axis] =
        wp_unpool_windows(unpooling, axis, (wp_range){self->box.first[axis + 1], self->box.extent[axis + 1]});
    counts[axis] = self->windows[axis].count;
    order.walks[axis] = (wp_walk){counts[axis], 1, counts[axis]};
  }
  if (wp_volume(counts) == 0) return;
  if (unpooling->order_of) unpooling->order_of(unpooling->plan, &self->box, counts, &order);
  list_columns(self);
  for (int round = 0; round < order.round_count; round++) {
    for (int axis = 0; axis < WP_AXES; axis++)
      self->steps[axis] =
          list_walk(order.walks[axis], order.rounds[round][axis], self->scratch->sequence[axis]);
    self->ascends = order.walks[WP_W].phases == 1 && order.rounds[round][WP_W] == WP_WHOLE_WALK;
    if (self->steps[WP_W]) add_round(self);
  }
}

WP_INLINE wp_words make_float32(const void *sums, int64_t first) {
  return wp_load((const float *)sums + first);
}

WP_INLINE wp_words make_halves(wp_dtype dtype, const void *sums, int64_t first) {
  return wp_join_halves(wp_round_to_halves(dtype, (wp_floats)make_float32(sums, first)),
                        wp_round_to_halves(dtype, (wp_floats)make_float32(sums, first + WP_LANES)));
}

WP_INLINE wp_words make_float16(const void *sums, int64_t first) {
  return make_halves(WP_FLOAT16, sums, first);
}
WP_INLINE wp_words make_bfloat16(const void *sums, int64_t first) {
  return make_halves(WP_BFLOAT16, sums, first);
}

static void write_sums(const block *self) {
  const wp_fused_job *job = self->job;
  const wp_dtype dtype = self->setup->unpooling.pooling.dtype;
  int outer;
  const int64_t count = wp_run_length(&job->blocks.shape, &self->box, &outer);
  const float *sums = self->scratch->sums;
  int64_t at[WP_POOLING_RANK];
  memcpy(at, self->box.first, sizeof at);
  do {
    char *to = job->outputs[0] + wp_element_number(&job->blocks.shape, at) * wp_value_bytes(dtype);
    switch (dtype) {
      case WP_FLOAT32: wp_write_run(make_float32, sums, to, count, 4, job->streams); break;
      case WP_FLOAT16: wp_write_run(make_float16, sums, to, count, 2, job->streams); break;
      default: wp_write_run(make_bfloat16, sums, to, count, 2, job->streams);
    }
    sums += count;
  } while (wp_next_in_box(&self->box, outer, at));
}

int64_t WP_FOR_HOST(wp_unpool_block)(const wp_fused_job *job, wp_fused_thread *thread,
                                     const wp_fused_step *step) {
  block self = {job, (const wp_unpool_setup *)job->constants, thread, (scratch *)thread->scratch,
                step->outputs};
  if (!thread->warm) {
    self.scratch->listed_channels = 0;
    memset(self.scratch->sums + SPARE, 0, WP_VECTOR_BYTES);
    thread->warm = true;
  }
  // A term that is added to -0 keeps its bits.
  const wp_words zeros = wp_splat(self.setup->unpooling.copies ? 0x80000000 : 0);
  const int64_t count =
      self.box.extent[WP_PLANES_AXIS] * wp_volume(self.box.extent + 1) * self.box.extent[WP_CHANNELS_AXIS];
  for (int64_t i = 0; i < count; i += WP_LANES) wp_store(self.scratch->sums + i, zeros);
  add_windows(&self);
  write_sums(&self);
  return 1;
}
