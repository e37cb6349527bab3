// Pools a block axis by axis, so that overlapping windows share their work: W first, straight from the input,
// then H, then D, each from one sheet of winners to the other. Where nothing is gained by that, the first
// sweep takes the outer axes at once. A place is an index, counted from the block's first input.
#include "emulator/fused/pool/results.h"

enum { RUN_BYTES = 8192 };  // of source, which each stretch of a line goes over in turn

typedef struct {
  sheet sheets[2];
  line_plan plans[WP_AXES];
  window_row rows[WP_SWEEP_ROWS];
  int64_t row_counts[WP_W];  // that `rows` is for
  bool careful;              // the last block had a NaN, so this one probably has too
} scratch;
_Static_assert(sizeof(scratch) <= WP_FUSED_SCRATCH_BYTES, "the tables must fit in the scratch");

typedef struct {
  const wp_pool_setup *setup;
  scratch *scratch;
  const char *input;  // the first that the block reads
  uint64_t origin;    // its index
  wp_axis axes[WP_AXES];
  int64_t planes, channels;
} block;

static void locate(const wp_fused_job *job, const wp_box *box, block *self) {
  const wp_pool_setup *setup = self->setup;
  int64_t first[WP_AXES];
  int64_t offset = box->first[WP_PLANES_AXIS] * setup->pitch[WP_PLANES_AXIS] + box->first[WP_CHANNELS_AXIS];
  for (int axis = 0; axis < WP_AXES; axis++) {
    wp_axis *own = &self->axes[axis];
    *own = wp_axis_of(&setup->pooling.geometry, axis);
    own->outputs = box->extent[axis + 1];
    own->start += box->first[axis + 1] * own->stride;
    const int64_t end = own->start + (own->outputs - 1) * own->stride + (own->kernel - 1) * own->dilation + 1;
    first[axis] = wp_max(own->start, 0);
    own->start -= first[axis];
    own->input = wp_min(end, own->input) - first[axis];
    offset += first[axis] * setup->pitch[axis + 1];
  }
  self->input = job->inputs[0] + offset * setup->value_bytes;
  self->origin = wp_plane_index(setup->pooling.geometry.input, first);
  self->planes = box->extent[WP_PLANES_AXIS];
  self->channels = box->extent[WP_CHANNELS_AXIS];
}

static int64_t place_pitch(const block *self, int axis) {
  const int64_t *input = self->setup->pooling.geometry.input;
  return axis == WP_W ? 1 : axis == WP_H ? input[WP_W] : input[WP_H] * input[WP_W];
}

// Folds a few lines at a time, so that their source stays in the nearest cache, and moves `to` on.
static bool fold_run(line_folder *fold, line_run *run, int64_t slabs, int64_t slab_bytes) {
  const line_plan *plan = run->plan;
  const int64_t most = slabs * slab_bytes <= 2 * RUN_BYTES
                           ? slabs
                           : wp_max(RUN_BYTES / (slab_bytes * plan->slabs), 1) * plan->slabs;
  const int64_t bytes = wp_value_bytes((wp_dtype)plan->shape.dtype);
  bool met_nan = false;
  for (; slabs > 0; slabs -= run->slabs) {
    run->slabs = wp_min(slabs, most);
    met_nan |= fold(run);
    run->from += run->slabs * run->from_step * bytes;
    run->to += run->slabs * plan->shape.axis.outputs * plan->shape.inner;
    run->place += (uint32_t)run->slabs * run->place_step;
  }
  return met_nan;
}

static void list_rows(const block *self, int64_t slices, int64_t rows) {
  scratch *own = self->scratch;
  if (own->row_counts[WP_D] == slices && own->row_counts[WP_H] == rows) return;
  own->row_counts[WP_D] = slices;
  own->row_counts[WP_H] = rows;
  for (int64_t i = 0, d = 0; d < slices; d++) {
    for (int64_t h = 0; h < rows; h++) {
      const int64_t place = d * self->axes[WP_D].dilation * place_pitch(self, WP_D) +
                            h * self->axes[WP_H].dilation * place_pitch(self, WP_H);
      own->rows[i++] = (window_row){place * self->setup->pooling.channels, (uint32_t)place};
    }
  }
}

// An axis that the first sweep leaves for later has a window of one tap for each input.
static wp_axis first_swept(const block *self, int axis) {
  const int64_t input = self->axes[axis].input;
  return self->setup->at_once[axis] ? self->axes[axis] : (wp_axis){input, input, 0, 1, 1, 1};
}

// Sweeps the rows of one slice of the result, whose windows take `slices` of the input.
static bool sweep_slice(const block *self, const wp_axis *rows, const char *plane, wp_taps slices,
                        line_run *run) {
  const wp_pool_setup *setup = self->setup;
  line_folder *fold = input_folders[setup->pooling.dtype][self->scratch->careful];
  const uint32_t slice_place = setup->at_once[WP_D] ? (uint32_t)(slices.first * place_pitch(self, WP_D)) : 0;
  const uint32_t row_place = setup->at_once[WP_H] ? (uint32_t)place_pitch(self, WP_H) : 0;
  run->from_step = rows->outputs > 1 ? rows->stride * setup->pitch[WP_H + 1] : 0;
  run->place_step = (uint32_t)rows->stride * row_place;
  bool met_nan = false;
  for (int64_t row = 0, count; row < rows->outputs; row += count) {
    const wp_taps taps = wp_taps_of(rows, row);
    count = count_alike(rows, row, taps);
    list_rows(self, slices.count, taps.count);
    run->row_count = slices.count * taps.count;
    run->from = plane + (slices.first * setup->pitch[WP_D + 1] + taps.first * setup->pitch[WP_H + 1]) *
                            setup->value_bytes;
    run->place = slice_place + (uint32_t)taps.first * row_place;
    met_nan |= fold_run(fold, run, count,
                        run->row_count * self->axes[WP_W].input * self->channels * setup->value_bytes);
  }
  return met_nan;
}

// Returns whether the input had a NaN.
static bool sweep_input(const block *self) {
  const wp_pool_setup *setup = self->setup;
  const int64_t *input = setup->pooling.geometry.input;
  int64_t planes = self->planes;
  wp_axis slices = first_swept(self, WP_D);
  wp_axis rows = first_swept(self, WP_H);
  if (!setup->at_once[WP_D] && !setup->at_once[WP_H] && rows.input == input[WP_H]) {
    // Whole slices, and whole planes, are just more rows.
    if (slices.input == input[WP_D]) slices.outputs *= planes, planes = 1;
    rows.input = rows.outputs *= slices.outputs;
    slices.outputs = 1;
  }
  line_plan *plan = &self->scratch->plans[WP_W];
  plan_line(plan, &(line_shape){self->axes[WP_W], self->channels, setup->pooling.channels,
                                setup->pitch[WP_H + 1], 1, setup->at_once[WP_H] ? 1 : MOST_PACKED,
                                fetched_dtype(setup->pooling.dtype, self->scratch->careful)});
  line_run run = {plan, .to = self->scratch->sheets[0].values, .rows = self->scratch->rows,
                  .ahead = setup->ahead};
  bool met_nan = false;
  for (int64_t plane = 0; plane < planes; plane++) {
    const char *start = self->input + plane * setup->pitch[WP_PLANES_AXIS] * setup->value_bytes;
    for (int64_t slice = 0; slice < slices.outputs; slice++) {
      met_nan |= sweep_slice(self, &rows, start, wp_taps_of(&slices, slice), &run);
      if (met_nan && !self->scratch->careful) return true;
    }
  }
  return met_nan;
}

// Returns the winners of the whole block.
static const float *sweep_sheets(const block *self) {
  sheet *from = &self->scratch->sheets[0];
  sheet *to = &self->scratch->sheets[1];
  int64_t inner = self->axes[WP_W].outputs * self->channels;
  for (int axis = WP_H; axis >= WP_D; inner *= self->axes[axis--].outputs) {
    const wp_axis *own = &self->axes[axis];
    if (self->setup->at_once[axis] || own->input * own->outputs == 1) continue;
    line_plan *plan = &self->scratch->plans[axis];
    plan_line(plan, &(line_shape){*own, inner, inner, own->input * inner, place_pitch(self, axis),
                                  MOST_PACKED, WP_FLOAT32});
    line_run run = {plan, (const char *)from->values, to->values, .from_step = own->input * inner};
    const int64_t slabs = self->planes * (axis == WP_H ? first_swept(self, WP_D).outputs : 1);
    fold_run(sheet_folders[self->scratch->careful], &run, slabs, run.from_step * 8);
    sheet *spent = from;
    from = to;
    to = spent;
  }
  return from->values;
}

static void write_block(const wp_fused_job *job, const block *self, const wp_box *box, const float *from) {
  int outer = WP_CHANNELS_AXIS;  // axes that part one run of consecutive outputs from the next
  int64_t count = box->extent[outer];
  while (outer > 0 && box->extent[outer] == job->blocks.shape.dims[outer]) count *= box->extent[--outer];
  int64_t at[WP_POOLING_RANK];
  memcpy(at, box->first, sizeof at);
  do {
    const int64_t offset = wp_output_offset(job, at);
    write_values(job, self->scratch->careful, offset, from, count);
    write_indices(job, self->origin, offset, from, count);
    from += count;
  } while (wp_next_in_box(box, outer, at));
}

int64_t WP_FOR_HOST(wp_sweep_block)(const wp_fused_job *job, wp_fused_thread *thread,
                                    const wp_fused_step *step) {
  scratch *own = (scratch *)thread->scratch;
  if (!thread->warm) {
    for (int axis = 0; axis < WP_AXES; axis++) own->plans[axis].shape.inner = 0;
    own->row_counts[WP_D] = 0;
    own->careful = false;
    thread->warm = true;
  }
  block self = {wp_pool_setup_of(job), own};
  locate(job, &step->outputs, &self);
  const bool met_nan = sweep_input(&self);
  if (met_nan && !own->careful) {
    own->careful = true;
    sweep_input(&self);
  }
  write_block(job, &self, &step->outputs, sweep_sheets(&self));
  own->careful = met_nan;
  return 1;
}
