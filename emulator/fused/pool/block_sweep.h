// Pools a block axis by axis, so that overlapping windows share their work: W first, straight from the input,
// then H, then D, each from one sheet of winners to another. Where nothing is gained by that, the first sweep
// takes the outer axes at once. Large slices pass through a ring, so that the sheets stay in the nearest
// cache. A place says where a tap lies, counted from the block's first input.
#pragma once

#include "emulator/fused/pool/results.h"
#include "emulator/fused/pool/sliding.h"

enum { RUN_BYTES = 8192 };  // of source, which each stretch of a line goes over in turn

typedef struct {
  sheet sheets[2], ring;
  line_plan plans[WP_AXES];
  window_row rows[WP_SWEEP_ROWS];
  int64_t row_counts[WP_W];  // that `rows` is for
} scratch;
_Static_assert(sizeof(scratch) <= WP_FUSED_SCRATCH_BYTES, "the tables must fit in the scratch");

typedef struct {
  const wp_pool_setup *setup;
  scratch *scratch;
  const cell *input;  // the first that the block reads
  wp_axis axes[WP_AXES];
  int64_t planes, channels;
  const cell *next_input;  // of the block that probably follows
  decoder decoder;
} block;

// Whether the block's inputs along this axis are all swept into one sheet.
static bool has_sheet(const wp_pool_setup *setup, int axis) {
  return axis < WP_W && !setup->at_once[axis] && !(axis == WP_D && setup->ring);
}

// The first input under the windows from these outputs on.
static const cell *input_under(const wp_fused_job *job, const int64_t at[WP_POOLING_RANK]) {
  const wp_pool_setup *setup = wp_pool_setup_of(job);
  const wp_window_geometry *geometry = &setup->pooling.geometry;
  int64_t offset = at[WP_PLANES_AXIS] * setup->pitch[WP_PLANES_AXIS] + at[WP_CHANNELS_AXIS];
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t start = at[axis + 1] * geometry->stride[axis] - geometry->padding[axis];
    offset += wp_max(start, 0) * setup->pitch[axis + 1];
  }
  return (const cell *)job->inputs[0] + offset;
}

static void locate(const wp_fused_job *job, const wp_box *box, block *self) {
  const wp_window_geometry *geometry = &self->setup->pooling.geometry;
  int64_t first[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++) {
    wp_axis *own = &self->axes[axis];
    *own = wp_axis_of(geometry, axis);
    own->outputs = box->extent[axis + 1];
    own->start += box->first[axis + 1] * own->stride;
    int64_t end = own->start + (own->outputs - 1) * own->stride + wp_window_reach(geometry, axis);
    // A sheet of the whole axis includes any inputs after the last window, so that rows stay evenly spaced.
    if (own->outputs == geometry->output[axis] && has_sheet(self->setup, axis)) end = own->input;
    first[axis] = wp_max(own->start, 0);
    own->start -= first[axis];
    own->input = wp_min(end, own->input) - first[axis];
  }
  self->input = input_under(job, box->first);
  self->decoder.origin = wp_plane_index(geometry->input, first);
  self->planes = box->extent[WP_PLANES_AXIS];
  self->channels = box->extent[WP_CHANNELS_AXIS];
  int64_t next[WP_POOLING_RANK];
  memcpy(next, box->first, sizeof next);
  for (int axis = WP_CHANNELS_AXIS; axis >= 0; axis--) {
    next[axis] += box->extent[axis];
    if (next[axis] < job->blocks.shape.dims[axis]) break;
    next[axis] = 0;
  }
  self->next_input = input_under(job, next);
}

// Folds a few lines at a time, so that their source stays in the nearest cache, and moves `to` on.
static void fold_run(line_folder *fold, line_run *run, int64_t slabs, int64_t slab_bytes) {
  const line_plan *plan = run->plan;
  int64_t most = slabs;
  if (slabs * slab_bytes > 2 * RUN_BYTES)
    most = wp_max(RUN_BYTES / (slab_bytes * plan->slabs), 1) * plan->slabs;
  for (; slabs > 0; slabs -= run->slabs) {
    run->slabs = wp_min(slabs, most);
    fold(run);
    run->from += run->slabs * run->from_step;
    run->to += run->slabs * plan->shape.to_pitch;
    run->place += (uint32_t)run->slabs * run->place_step;
  }
}

static void list_rows(const block *self, int64_t slices, int64_t rows) {
  const wp_pool_setup *setup = self->setup;
  scratch *own = self->scratch;
  if (own->row_counts[WP_D] == slices && own->row_counts[WP_H] == rows) return;
  own->row_counts[WP_D] = slices;
  own->row_counts[WP_H] = rows;
  for (int64_t i = 0, d = 0; d < slices; d++) {
    for (int64_t h = 0; h < rows; h++) {
      const int64_t slice = d * self->axes[WP_D].dilation;
      const int64_t row = h * self->axes[WP_H].dilation;
      own->rows[i++] =
          (window_row){slice * setup->pitch[WP_D_AXIS] + row * setup->pitch[WP_H_AXIS],
                       (uint32_t)slice * setup->place_pitch[WP_D] + (uint32_t)row * setup->place_pitch[WP_H]};
    }
  }
}

// An axis that the first sweep leaves for later has a window of one tap for each input.
static wp_axis first_swept(const block *self, int axis) {
  const int64_t input = self->axes[axis].input;
  return self->setup->at_once[axis] ? self->axes[axis] : (wp_axis){input, input, 0, 1, 1, 1};
}

// Of the first sweep's winners. If H is swept next, rows are whole vectors where that wastes few lanes, so
// that no load or store straddles two cache lines.
static int64_t row_pitch(const block *self) {
  const int64_t row = self->axes[WP_W].outputs * self->channels;
  const int64_t whole = wp_round_up(row, CELLS);
  if (!has_sheet(self->setup, WP_H) || self->axes[WP_H].input == 1 || !wastes_few_lanes(row, whole))
    return row;
  const int64_t slices = self->setup->ring ? 1 : self->planes * first_swept(self, WP_D).outputs;
  return slices * self->axes[WP_H].input * whole <= WP_SWEEP_ROOM ? whole : row;
}

static void plan_lines(const block *self) {
  const wp_pool_setup *setup = self->setup;
  line_plan *plans = self->scratch->plans;
  int64_t inner = self->axes[WP_W].outputs * self->channels;
  const int64_t first_pitch = row_pitch(self);
  const bool packs = !setup->at_once[WP_H] && first_pitch == inner;
  plan_line(&plans[WP_W],
            &(line_shape){self->axes[WP_W], self->channels, setup->pooling.channels, setup->pitch[WP_H_AXIS],
                          first_pitch, setup->place_pitch[WP_W], packs ? MOST_PACKED : 1});
  for (int axis = WP_H; axis >= WP_D; axis--) {
    const wp_axis own = self->axes[axis];
    const int64_t pitch = axis == WP_H ? first_pitch : inner;
    if (has_sheet(setup, axis)) {
      plan_line(&plans[axis], &(line_shape){own, inner, pitch, own.input * pitch, own.outputs * inner,
                                            setup->place_pitch[axis], MOST_PACKED});
    }
    inner *= own.outputs;
  }
}

// Sweeps the input's rows for one slice of winners, whose windows take `slices`.
static void sweep_rows(const block *self, const wp_axis *rows, const cell *plane, wp_taps slices,
                       line_run *run) {
  const wp_pool_setup *setup = self->setup;
  const uint32_t slice_place = setup->at_once[WP_D] ? (uint32_t)slices.first * setup->place_pitch[WP_D] : 0;
  const uint32_t row_place = setup->at_once[WP_H] ? setup->place_pitch[WP_H] : 0;
  run->plan = &self->scratch->plans[WP_W];
  run->rows = self->scratch->rows;
  run->marks = &self->decoder.marks;
  run->from_step = rows->outputs > 1 ? rows->stride * setup->pitch[WP_H_AXIS] : 0;
  run->place_step = (uint32_t)rows->stride * row_place;
  for (int64_t row = 0, count; row < rows->outputs; row += count) {
    const wp_taps taps = wp_taps_of(rows, row);
    count = wp_count_alike(rows, row, taps);
    list_rows(self, slices.count, taps.count);
    run->row_count = slices.count * taps.count;
    run->from = plane + slices.first * setup->pitch[WP_D_AXIS] + taps.first * setup->pitch[WP_H_AXIS];
    run->place = slice_place + (uint32_t)taps.first * row_place;
    fold_run(fold_input, run, count, run->row_count * self->axes[WP_W].input * self->channels * CELL_BYTES);
  }
}

static void sweep_sheet(const block *self, int axis, int64_t slabs, const cell *from, cell *to) {
  const line_plan *plan = &self->scratch->plans[axis];
  line_run run = {plan, from, to, .from_step = plan->shape.slab_pitch, .marks = &self->decoder.marks};
  if (wp_slides(&plan->shape.axis, plan->shape.inner, CELLS)) {
    run.slabs = slabs;
    slide_sheet(&run);
  } else {
    fold_run(fold_sheet, &run, slabs, run.from_step * 2 * CELL_BYTES);
  }
}

static void write_box(const wp_fused_job *job, const block *self, const wp_box *box, const cell *from) {
  wp_box_run part = wp_first_run(&job->blocks.shape, box);
  do {
    write_winners(job, wp_element_number(&job->blocks.shape, part.at), from, part.length, &self->decoder);
    from += part.length;
  } while (wp_next_in_box(box, part.outer_axes, part.at));
}

static void sweep_whole(const wp_fused_job *job, const block *self, const wp_box *box) {
  const wp_pool_setup *setup = self->setup;
  const int64_t *input = setup->pooling.geometry.input;
  int64_t planes = self->planes;
  wp_axis slices = first_swept(self, WP_D);
  wp_axis rows = first_swept(self, WP_H);
  const int64_t slabs[WP_W] = {planes, planes * slices.outputs};
  if (!setup->at_once[WP_D] && !setup->at_once[WP_H] && rows.input == input[WP_H]) {
    // Whole slices, and whole planes, are just more rows.
    if (slices.input == input[WP_D]) {
      slices.outputs *= planes;
      planes = 1;
    }
    rows.outputs *= slices.outputs;
    rows.input = rows.outputs;
    slices.outputs = 1;
  }
  cell *newest = self->scratch->sheets[0].values;
  cell *spare = self->scratch->sheets[1].values;
  line_run run = {.to = newest, .ahead = self->next_input - self->input};
  for (int64_t plane = 0; plane < planes; plane++) {
    const cell *start = self->input + plane * setup->pitch[WP_PLANES_AXIS];
    for (int64_t slice = 0; slice < slices.outputs; slice++)
      sweep_rows(self, &rows, start, wp_taps_of(&slices, slice), &run);
  }
  for (int axis = WP_H; axis >= WP_D; axis--) {
    if (setup->at_once[axis] || self->axes[axis].input * self->axes[axis].outputs == 1) continue;
    sweep_sheet(self, axis, slabs[axis], newest, spare);
    cell *swept = spare;
    spare = newest;
    newest = swept;
  }
  write_box(job, self, box, newest);
}

static void fill_slot(const block *self, int64_t slice, cell *slot) {
  const int64_t pitch = self->setup->pitch[WP_D_AXIS];
  const bool last = slice == self->axes[WP_D].input - 1;
  const wp_axis rows = first_swept(self, WP_H);
  cell *between = self->scratch->sheets[0].values;
  line_run run = {.to = self->setup->at_once[WP_H] ? slot : between,
                  .ahead = last ? self->next_input - self->input - slice * pitch : pitch};
  sweep_rows(self, &rows, self->input, (wp_taps){slice, 1}, &run);
  if (!self->setup->at_once[WP_H]) sweep_sheet(self, WP_H, 1, between, slot);
}

// For a block of one plane.
static void sweep_slices(const wp_fused_job *job, const block *self, const wp_box *box) {
  scratch *own = self->scratch;
  const wp_axis *slices = &self->axes[WP_D];
  const int64_t size = self->axes[WP_H].outputs * self->axes[WP_W].outputs * self->channels;
  int64_t held[WP_SWEEP_KERNEL];  // the slice in each slot
  for (int64_t slot = 0; slot < self->setup->ring; slot++) held[slot] = -1;
  line_plan *plan = &own->plans[WP_D];
  plan->shape = (line_shape){.axis.outputs = 1, .inner = size, .to_pitch = size};
  plan->slabs = plan->count = 1;
  plan->stretches[0] = (stretch){LOAD, .taps = plan->taps, .steps = 1, .vectors = wp_ceil_div(size, CELLS)};
  wp_box part = *box;
  part.extent[WP_D_AXIS] = 1;
  for (int64_t output = 0; output < slices->outputs; output++, part.first[WP_D_AXIS]++) {
    const wp_taps taps = wp_taps_of(slices, output);
    for (int64_t t = 0, slice = taps.first; t < taps.count; t++, slice += slices->dilation) {
      const int64_t slot = slice % self->setup->ring;
      plan->taps[t].offset = slot * wp_ring_pitch(size);
      plan->taps[t].places = splat((uint32_t)slice * self->setup->place_pitch[WP_D]);
      if (held[slot] != slice) fill_slot(self, slice, own->ring.values + plan->taps[t].offset);
      held[slot] = slice;
    }
    plan->stretches[0].tap_count = (int)taps.count;
    sweep_sheet(self, WP_D, 1, own->ring.values, own->sheets[0].values);
    write_box(job, self, &part, own->sheets[0].values);
  }
}

// The file that includes this one names it.
int64_t SWEEP_ROUTINE(const wp_fused_job *job, wp_fused_thread *thread, const wp_fused_step *step) {
  const wp_box *box = &step->outputs;
  scratch *own = (scratch *)thread->scratch;
  if (!thread->warm) {
    for (int axis = 0; axis < WP_AXES; axis++) own->plans[axis].shape.inner = 0;
    own->row_counts[WP_D] = 0;
    thread->warm = true;
  }
  const wp_pool_setup *setup = wp_pool_setup_of(job);
  block self = {setup, own, .decoder = {wp_key_marks_of(setup->pooling.dtype), setup->fields}};
  locate(job, box, &self);
  plan_lines(&self);
  if (setup->ring) {
    sweep_slices(job, &self, box);
  } else {
    sweep_whole(job, &self, box);
  }
  return 1;
}
