// Stages a few rows of windows at a time, and then adds their gradients to the block's sums, in the plan's
// order.
#include "emulator/fused/runs.h"
#include "emulator/fused/unpool/staging.h"

typedef struct {
  float sums[WP_UNPOOL_SUMS + 2 * WP_LANES];
  stage stage;
  uint16_t sequence[WP_AXES][WP_UNPOOL_SLICE];  // of the windows in a round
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
  bool ascends;            // along H and W
  int64_t cleared;         // results, in the box's own order
  wp_box_run next_to_clear;
} block;

// Returns how many windows these parts of the walk hold.
static int64_t list_walk(wp_axis_walk walk, unsigned parts, uint16_t *sequence) {
  const int64_t groups = walk.windows / walk.phases;
  int64_t count = 0;
  for (int64_t first = 0; first < groups; first += walk.chunk) {
    const int64_t end = wp_min(first + walk.chunk, groups);
    const unsigned part = end - first == walk.chunk ? WP_FULL_CHUNKS : WP_LAST_CHUNK;
    if (!(parts & part)) continue;
    for (int64_t phase = 0; phase < walk.phases; phase++) {
      for (int64_t group = first; group < end; group++)
        sequence[count++] = (uint16_t)(group * walk.phases + phase);
    }
  }
  for (int64_t left = groups * walk.phases; (parts & WP_LEFTOVERS) && left < walk.windows; left++)
    sequence[count++] = (uint16_t)left;
  return count;
}

// Rows are joined where they follow on from each other, and one table serves every run: sliding windows are
// evenly spaced, unless that takes more than 32 bits, and adaptive ones must all be in one run.
static int64_t rows_in_a_run(const block *self) {
  const wp_pooling *pooling = &self->setup->unpooling.pooling;
  const int64_t *output = pooling->geometry.output;
  const int64_t lanes = self->windows[WP_W].count * self->box.extent[WP_CHANNELS_AXIS];
  const int64_t rows = wp_clamp(RUN_LANES / lanes, 1, output[WP_H]);
  const bool has_table = self->setup->unpooling.is_adaptive
                             ? rows == output[WP_H] && rows == self->windows[WP_H].count
                             : wp_window_reach(&pooling->geometry, WP_H) < INT32_MAX / 2;
  return has_table && lanes == output[WP_W] * pooling->channels ? rows : 1;
}

// `slice` is counted through all the planes.
static void stage_rows(const block *self, run_frame *frame, int64_t slice, wp_range rows) {
  const wp_unpooling *unpooling = &self->setup->unpooling;
  const wp_pooling *pooling = &unpooling->pooling;
  const wp_window_geometry *geometry = &pooling->geometry;
  stage *own = &self->scratch->stage;
  const int64_t channels = self->box.extent[WP_CHANNELS_AXIS];
  const int64_t lanes = self->windows[WP_W].count * channels;
  for (int64_t row = 0; row < rows.count; row += own->listed.rows) {
    const int64_t h = rows.first + row;
    const wp_range reach = reach_of_run(unpooling, own->listed.rows, h);
    frame->first_row = (uint32_t)reach.first;
    frame->rows = (uint32_t)reach.count;
    const int64_t window =
        (slice * geometry->output[WP_H] + h) * geometry->output[WP_W] + self->windows[WP_W].first;
    const int64_t all = lanes * wp_min(own->listed.rows, rows.count - row);
    run next = {window * pooling->channels + self->box.first[WP_CHANNELS_AXIS],
                channels == pooling->channels ? all : channels};
    for (; next.lane < all; next.lane += next.count, next.element += pooling->channels) {
      next.place = row * lanes + next.lane;
      self->thread->failed_element =
          wp_min(self->thread->failed_element, stage_run(self->job, self->setup, frame, own, next));
    }
  }
}

WP_INLINE void add_terms(wp_adding adding, const stage *own, void *sums, int64_t first, int64_t count) {
#pragma GCC unroll 4
  for (int64_t i = first; i < first + count; i++) {
    const uint32_t target = own->targets[i];
    if (adding == WP_SETS_HALVES) {
      ((uint16_t *)sums)[target] |= (uint16_t)(own->terms.bits[i] >> 16);
    } else if (adding == WP_SETS_WORDS) {
      ((uint32_t *)sums)[target] |= own->terms.bits[i];
    } else {
      ((float *)sums)[target] += own->terms.values[i];
    }
  }
}

// The staged rows, which are all of the slice's unless they ascend.
static void add_rows(const block *self, void *sums, int64_t rows) {
  const scratch *own = self->scratch;
  const int64_t channels = self->box.extent[WP_CHANNELS_AXIS];
  const int64_t lanes = self->windows[WP_W].count * channels;
  if (self->ascends) {
    switch (self->setup->adding) {
      case WP_SETS_HALVES: add_terms(WP_SETS_HALVES, &own->stage, sums, 0, rows * lanes); break;
      case WP_SETS_WORDS: add_terms(WP_SETS_WORDS, &own->stage, sums, 0, rows * lanes); break;
      default: add_terms(WP_ADDS, &own->stage, sums, 0, rows * lanes);
    }
    return;
  }
  const uint16_t *columns = own->sequence[WP_W];
  const int64_t count = self->steps[WP_W];
  for (int64_t step = 0; step < self->steps[WP_H]; step++) {
    const int64_t row = own->sequence[WP_H][step] * lanes;
    if (channels == 1) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; i++) add_terms(WP_ADDS, &own->stage, sums, row + columns[i], 1);
    } else {
      for (int64_t i = 0; i < count; i++)
        add_terms(WP_ADDS, &own->stage, sums, row + columns[i] * channels, channels);
    }
  }
}

// Those of the tensor that holds the sums.
static const int64_t *extents_of_sums(const block *self) {
  return self->setup->is_in_place ? self->job->blocks.shape.dims : self->box.extent;
}

static run_frame frame_of(const block *self) {
  const wp_unpool_setup *setup = self->setup;
  const int64_t *input = setup->unpooling.pooling.geometry.input;
  const int64_t *held = extents_of_sums(self);
  run_frame frame = {
      (uint32_t)input[WP_W],
      (uint32_t)input[WP_H],
      (uint32_t)wp_volume(input),
      {(uint32_t)setup->by_width.magic, (uint32_t)setup->by_width.shift},
      {(uint32_t)setup->by_height.magic, (uint32_t)setup->by_height.shift},
      .held = {(uint32_t)held[WP_H_AXIS], (uint32_t)held[WP_W_AXIS], (uint32_t)held[WP_CHANNELS_AXIS]},
      .nothing = setup->adding == WP_ADDS ? WP_SIGN_BIT : 0,
      .is_cut = wp_volume(self->box.extent + 1) < wp_volume(input)};
  for (int axis = 0; axis < WP_AXES; axis++) {
    frame.first[axis] = (uint32_t)self->box.first[axis + 1];
    frame.extent[axis] = (uint32_t)self->box.extent[axis + 1];
  }
  return frame;
}

static char *first_uncleared(const block *self) {
  const wp_box_run *part = &self->next_to_clear;
  const int64_t element =
      wp_element_number(&self->job->blocks.shape, part->at) + self->cleared % part->length;
  return self->job->outputs[0] + element * wp_value_bytes(self->setup->unpooling.pooling.dtype);
}

// Clears the box's first `end` results, or somewhat more.
static void clear_results(block *self, int64_t end) {
  enum { LEAST_CLEARED = 2048 };  // that are worth a call
  const int64_t bytes = wp_value_bytes(self->setup->unpooling.pooling.dtype);
  wp_box_run *part = &self->next_to_clear;
  while (self->cleared < end) {
    const int64_t done = self->cleared % part->length;
    const int64_t count = wp_min(part->length - done, wp_max(end - self->cleared, LEAST_CLEARED));
    memset(first_uncleared(self), 0, (size_t)(count * bytes));
    self->cleared += count;
    if (done + count == part->length) wp_next_in_box(&self->box, part->outer_axes, part->at);
  }
}

// The last of the box's positions along an axis that a window reaches, or else its first.
static int64_t last_reached(const block *self, int axis, int64_t window) {
  const wp_unpooling *unpooling = &self->setup->unpooling;
  const wp_range reach =
      wp_reached_inputs(&unpooling->pooling.geometry, unpooling->is_adaptive, axis, window);
  return wp_clamp(reach.first + reach.count - self->box.first[axis + 1], 1, self->box.extent[axis + 1]) - 1;
}

// Results are cleared only as rows of windows come to them, so that they are added to while still cached.
static void clear_reached(block *self, int64_t plane, int64_t d, int64_t h) {
  const int64_t *extent = self->box.extent;
  const int64_t slice = plane * extent[WP_D_AXIS] + last_reached(self, WP_D, d);
  const int64_t row = slice * extent[WP_H_AXIS] + last_reached(self, WP_H, h);
  clear_results(self, (row + 1) * extent[WP_W_AXIS] * extent[WP_CHANNELS_AXIS]);
}

static void add_round(block *self) {
  const wp_unpooling *unpooling = &self->setup->unpooling;
  const wp_window_geometry *geometry = &unpooling->pooling.geometry;
  const int64_t *held = extents_of_sums(self);
  const int64_t bytes = self->setup->adding == WP_SETS_HALVES ? 2 : 4;
  char *sums =
      self->setup->is_in_place
          ? self->job->outputs[0] + wp_element_number(&self->job->blocks.shape, self->box.first) * bytes
          : (char *)self->scratch->sums;
  const wp_range rows = self->windows[WP_H];
  const int64_t band = self->ascends ? self->scratch->stage.listed.rows : rows.count;
  const bool are_results_far = self->setup->is_in_place && self->job->streams;
  run_frame frame = frame_of(self);
  for (int64_t plane = 0; plane < self->box.extent[WP_PLANES_AXIS]; plane++) {
    for (int64_t step = 0; step < self->steps[WP_D]; step++) {
      const int64_t d = self->windows[WP_D].first + self->scratch->sequence[WP_D][step];
      const wp_range slices = wp_reached_inputs(geometry, unpooling->is_adaptive, WP_D, d);
      frame.first_slice = (uint32_t)slices.first;
      frame.slices = (uint32_t)slices.count;
      const int64_t slice = (self->box.first[WP_PLANES_AXIS] + plane) * geometry->output[WP_D] + d;
      for (int64_t row = 0; row < rows.count; row += band) {
        const wp_range staged = {rows.first + row, wp_min(band, rows.count - row)};
        self->scratch->stage.upcoming = are_results_far ? first_uncleared(self) : NULL;
        stage_rows(self, &frame, slice, staged);
        if (self->setup->is_in_place) clear_reached(self, plane, d, staged.first + staged.count - 1);
        add_rows(self, sums, staged.count);
      }
    }
    sums += wp_volume(held + 1) * held[WP_CHANNELS_AXIS] * bytes;
  }
}

static void add_windows(block *self) {
  const wp_unpooling *unpooling = &self->setup->unpooling;
  wp_scatter_order order = {.round_count = 1, .rounds = {{WP_WHOLE_WALK, WP_WHOLE_WALK, WP_WHOLE_WALK}}};
  int64_t counts[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    self->windows[axis] =
        wp_reaching_windows(&unpooling->pooling.geometry, unpooling->is_adaptive, axis,
                            (wp_range){self->box.first[axis + 1], self->box.extent[axis + 1]});
    counts[axis] = self->windows[axis].count;
    order.walks[axis] = (wp_axis_walk){counts[axis], 1, counts[axis]};
  }
  if (wp_volume(counts) == 0) return;
  if (unpooling->order_of) unpooling->order_of(unpooling->plan, counts, &order);
  list_lanes(unpooling,
             (run_shape){self->windows[WP_W], self->box.extent[WP_CHANNELS_AXIS], rows_in_a_run(self)},
             &self->scratch->stage);
  for (int round = 0; round < order.round_count; round++) {
    self->ascends = true;
    for (int axis = 0; axis < WP_AXES; axis++) {
      self->steps[axis] =
          list_walk(order.walks[axis], order.rounds[round][axis], self->scratch->sequence[axis]);
      if (axis != WP_D && (order.walks[axis].phases > 1 || self->steps[axis] < counts[axis]))
        self->ascends = false;
    }
    if (wp_volume(self->steps)) add_round(self);
  }
}

WP_INLINE wp_words make_halves(wp_dtype dtype, const float *sums, int64_t first) {
  return wp_join_halves(wp_round_to_halves(dtype, (wp_floats)wp_load(sums + first)),
                        wp_round_to_halves(dtype, (wp_floats)wp_load(sums + first + WP_LANES)));
}

WP_INLINE wp_words make_float16(const void *sums, int64_t first) {
  return make_halves(WP_FLOAT16, sums, first);
}
WP_INLINE wp_words make_bfloat16(const void *sums, int64_t first) {
  return make_halves(WP_BFLOAT16, sums, first);
}

// Rounds them to 16 bits. Float32 sums are always in place.
static void write_sums(const block *self) {
  const wp_fused_job *job = self->job;
  wp_box_run part = wp_first_run(&job->blocks.shape, &self->box);
  const float *sums = self->scratch->sums;
  do {
    char *to = job->outputs[0] + wp_element_number(&job->blocks.shape, part.at) * 2;
    if (self->setup->unpooling.pooling.dtype == WP_FLOAT16) {
      wp_write_run(make_float16, sums, to, part.length, 2, job->streams);
    } else {
      wp_write_run(make_bfloat16, sums, to, part.length, 2, job->streams);
    }
    sums += part.length;
  } while (wp_next_in_box(&self->box, part.outer_axes, part.at));
}

int64_t WP_FOR_HOST(wp_unpool_block)(const wp_fused_job *job, wp_fused_thread *thread,
                                     const wp_fused_step *step) {
  block self = {job, (const wp_unpool_setup *)job->constants, thread, (scratch *)thread->scratch,
                step->outputs};
  if (!thread->warm) self.scratch->stage.listed.channels = 0;
  thread->warm = true;
  if (self.setup->is_in_place) {
    self.next_to_clear = wp_first_run(&job->blocks.shape, &self.box);
    add_windows(&self);
    clear_results(&self, wp_elements_in(self.box.extent));
  } else {
    memset(self.scratch->sums, 0, (size_t)wp_elements_in(self.box.extent) * sizeof(float));
    add_windows(&self);
    write_sums(&self);
  }
  return 1;
}
