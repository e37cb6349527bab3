// Stages the source under a block, a slab at a time in scan order, and lets each result take its taps from
// there. An average's backward is a sum too: its source is the gradients, each divided as its window was.
#include "emulator/fused/pool/winner.h"
#include "emulator/fused/stack/routine.h"
#include "emulator/fused/stack/turning.h"

enum { STEP_SLABS = WP_STACK_STEP / WP_STACK_SLAB, NEAR_VECTORS = 256 };

// Those of one result along one axis, counted from the slab's start.
typedef struct {
  int32_t first, count;
} slab_taps;

typedef struct {
  uint32_t offset, index;  // of its first element, in the slab and in the plane
} slab_row;

typedef struct {
  wp_words slab[WP_STACK_SLAB + WP_LANES];
  wp_words values[WP_STACK_RESULTS + WP_LANES], places[WP_STACK_RESULTS + WP_LANES];
  wp_range sources[WP_AXES][WP_STACK_RESULTS];  // of each of the block's results
  slab_taps taps[WP_AXES][WP_STACK_RESULTS];
  slab_row rows[WP_STACK_SLAB];
  int64_t factors[WP_AXES][WP_STACK_SLAB];  // of each window's divisor
  float divisors[WP_STACK_SLAB];
  wp_box divided;  // the windows that `divisors` is for
} scratch;
_Static_assert(sizeof(scratch) <= WP_FUSED_SCRATCH_BYTES, "the tables must fit in the scratch");
_Static_assert(WP_STACK_RESULTS <= (int)WP_STACK_SLAB, "a block's divisors must fit");

// Boxes here lie within a plane.
typedef struct {
  const wp_stacking *stacking;
  scratch *scratch;
  wp_box results, source;
  int64_t stack_count;  // that are taken together
  wp_words *values, *places;
} block;

static wp_range inputs_of(const wp_stacking *stacking, int axis, int64_t window) {
  return wp_reached_inputs(&stacking->geometry, stacking->is_adaptive, axis, window);
}

static wp_range sources_of(const wp_stacking *stacking, int axis, int64_t result) {
  if (stacking->op != WP_AVERAGE_BACKWARD) return inputs_of(stacking, axis, result);
  return wp_reaching_windows(&stacking->geometry, stacking->is_adaptive, axis, (wp_range){result, 1});
}

static int64_t divisor_factor(const wp_stacking *stacking, int axis, int64_t window) {
  const wp_window_geometry *geometry = &stacking->geometry;
  if (stacking->divisor_override) return axis == WP_W ? stacking->divisor_override : 1;
  if (stacking->is_adaptive || !stacking->count_include_pad) return inputs_of(stacking, axis, window).count;
  return wp_min(geometry->kernel[axis],
                geometry->input[axis] + 2 * geometry->padding[axis] - window * geometry->stride[axis]);
}

static void list_divisors(const block *self, const wp_box *windows) {
  scratch *own = self->scratch;
  own->divided = *windows;
  const int64_t *extent = windows->extent;
  for (int axis = 0; axis < WP_AXES; axis++) {
    for (int64_t i = 0; i < extent[axis]; i++)
      own->factors[axis][i] = divisor_factor(self->stacking, axis, windows->first[axis] + i);
  }
  float *to = own->divisors;
  for (int64_t d = 0; d < extent[WP_D]; d++) {
    for (int64_t h = 0; h < extent[WP_H]; h++) {
      for (int64_t w = 0; w < extent[WP_W]; w++)
        *to++ = (float)(own->factors[WP_D][d] * own->factors[WP_H][h] * own->factors[WP_W][w]);
    }
  }
}

static void divide(const block *self, const wp_box *windows, wp_words *values) {
  if (memcmp(&self->scratch->divided, windows, sizeof *windows) != 0) list_divisors(self, windows);
  const float *divisors = self->scratch->divisors;
  const int64_t count = wp_volume(windows->extent);
  for (const wp_words *end = values + self->stack_count * count; values < end; values += count) {
    for (int64_t i = 0; i < count; i++) values[i] = (wp_words)((wp_floats)values[i] / divisors[i]);
  }
}

static void find_source(block *self) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    wp_range *sources = self->scratch->sources[axis];
    int64_t end = 0;
    for (int64_t i = 0; i < self->results.extent[axis]; i++) {
      sources[i] = sources_of(self->stacking, axis, self->results.first[axis] + i);
      if (sources[i].count) end = sources[i].first + sources[i].count;
    }
    self->source.first[axis] = sources[0].first;
    self->source.extent[axis] = wp_max(end - sources[0].first, 0);
  }
}

// Sets the part of the block's results that has any taps in the slab.
static void clip_taps(const block *self, const wp_box *slab, wp_box *reached) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    reached->first[axis] = reached->extent[axis] = 0;
    for (int64_t i = 0; i < self->results.extent[axis]; i++) {
      const wp_range sources = self->scratch->sources[axis][i];
      const int64_t start = sources.first - slab->first[axis];
      const int64_t first = wp_clamp(start, 0, slab->extent[axis]);
      const slab_taps taps = {(int32_t)first,
                              (int32_t)(wp_clamp(start + sources.count, 0, slab->extent[axis]) - first)};
      self->scratch->taps[axis][i] = taps;
      if (taps.count == 0) continue;
      if (!reached->extent[axis]) reached->first[axis] = i;
      reached->extent[axis] = i + 1 - reached->first[axis];
    }
  }
}

// What a row of results takes of the slab.
typedef struct {
  const slab_row *rows, *rows_end;
  const slab_taps *taps;
  const wp_words *slab;  // of one stack
  wp_words *values, *places;
} line;

WP_INLINE wp_winners take_tap(bool finds_maximum, wp_winners best, const wp_words *slab, const slab_row *row,
                              int64_t column) {
  const wp_floats value = (wp_floats)(slab + row->offset)[column];
  if (!finds_maximum) return (wp_winners){best.values + value};
  return wp_contest(best, (wp_winners){value, wp_splat(row->index + (uint32_t)column)}, true);
}

// Takes the results from `first` on that have this many taps in each row. Returns the one after them.
WP_INLINE int64_t take_alike(bool finds_maximum, int64_t columns, line self, int64_t first, int64_t end) {
  int64_t i = first;
  for (; i < end && self.taps[i].count == columns; i++) {
    wp_winners best = {(wp_floats)self.values[i], self.places[i]};
    const int64_t start = self.taps[i].first;
    for (const slab_row *row = self.rows; row < self.rows_end; row++) {
#pragma GCC unroll 4
      for (int64_t tap = 0; tap < columns; tap++)
        best = take_tap(finds_maximum, best, self.slab, row, start + tap);
    }
    self.values[i] = (wp_words)best.values;
    if (finds_maximum) self.places[i] = best.places;
  }
  return i;
}

WP_INLINE void take_line(bool finds_maximum, line self, int64_t end) {
  for (int64_t i = 0; i < end;) {
    switch (self.taps[i].count) {
      case 1: i = take_alike(finds_maximum, 1, self, i, end); break;
      case 2: i = take_alike(finds_maximum, 2, self, i, end); break;
      case 3: i = take_alike(finds_maximum, 3, self, i, end); break;
      default: i = take_alike(finds_maximum, self.taps[i].count, self, i, end);
    }
  }
}

// Lists the slab's rows that the results from `at` on take, and returns the end of that list.
static inline const slab_row *list_rows(const block *self, const wp_box *slab, const int64_t at[WP_AXES]) {
  scratch *own = self->scratch;
  const slab_taps slices = own->taps[WP_D][at[WP_D]];
  const slab_taps rows = own->taps[WP_H][at[WP_H]];
  slab_row *next = own->rows;
  for (int64_t d = slices.first; d < slices.first + slices.count; d++) {
    for (int64_t h = rows.first; h < rows.first + rows.count; h++) {
      const int64_t start[WP_AXES] = {slab->first[WP_D] + d, slab->first[WP_H] + h, slab->first[WP_W]};
      *next++ = (slab_row){(uint32_t)((d * slab->extent[WP_H] + h) * slab->extent[WP_W]),
                           (uint32_t)wp_plane_index(self->stacking->geometry.input, start)};
    }
  }
  return next;
}

WP_INLINE void take_slab(bool finds_maximum, const block *self, const wp_box *slab) {
  const scratch *own = self->scratch;
  wp_box reached = {0};
  clip_taps(self, slab, &reached);
  if (wp_volume(reached.extent) == 0) return;
  int64_t at[WP_AXES] = {reached.first[WP_D], reached.first[WP_H], reached.first[WP_W]};
  do {
    const uint64_t result = wp_plane_index(self->results.extent, at);
    line next = {own->rows, list_rows(self, slab, at), own->taps[WP_W] + at[WP_W],
                 own->slab, self->values + result,     self->places + result};
    for (int64_t stack = 0; stack < self->stack_count; stack++) {
      take_line(finds_maximum, next, reached.extent[WP_W]);
      next.slab += wp_volume(slab->extent);
      next.values += wp_volume(self->results.extent);
      next.places += wp_volume(self->results.extent);
    }
  } while (wp_next_in_box(&reached, WP_W, at));
}

// A maximum starts below every tap, at the first of them.
static void start_results(const block *self) {
  const int64_t count = wp_volume(self->results.extent);
  if (self->stacking->op != WP_MAXIMUM_WITH_INDEX) {
    memset(self->values, 0, (size_t)(self->stack_count * count) * sizeof *self->values);
    return;
  }
  const wp_box all = {
      .extent = {self->results.extent[WP_D], self->results.extent[WP_H], self->results.extent[WP_W]}};
  int64_t at[WP_AXES] = {0};
  for (int64_t i = 0; i < self->stack_count * count; i++) {
    int64_t first[WP_AXES];
    for (int axis = 0; axis < WP_AXES; axis++) first[axis] = self->scratch->sources[axis][at[axis]].first;
    self->values[i] = (wp_words)wp_lowest();
    self->places[i] = wp_splat((uint32_t)wp_plane_index(self->stacking->geometry.input, first));
    wp_next_in_box(&all, WP_AXES, at);
  }
}

static stacks stacks_of(const int64_t extents[WP_AXES], wp_range planes) {
  return (stacks){{WP_AXES, {extents[WP_D], extents[WP_H], extents[WP_W]}}, planes.first, planes.count};
}

// Such a block needs no staging.
static bool is_one_sum(const block *self) {
  return self->stacking->op == WP_AVERAGE && wp_volume(self->results.extent) == 1;
}

// Small planes go several stacks at a time, which share the set-up.
static int64_t stacks_at_once(const block *self) {
  const int64_t source = wp_volume(self->source.extent);
  if (source > WP_STACK_SLAB || source < wp_volume(wp_source_extents(self->stacking))) return 1;
  const int64_t staged = is_one_sum(self) ? 1 : wp_max(source, wp_volume(self->results.extent));
  return wp_max(NEAR_VECTORS / staged, 1);
}

static void take_slabs(const wp_fused_job *job, const block *self, wp_range planes, wp_range slabs) {
  const wp_stacking *stacking = self->stacking;
  const stacks source = stacks_of(wp_source_extents(stacking), planes);
  const bool adds = is_one_sum(self);
  for (int64_t number = slabs.first; number < slabs.first + slabs.count; number++) {
    wp_box slab = self->source;
    wp_cut_window(slab.first, slab.extent, WP_STACK_SLAB, number);
    read_box(stacking->dtype, adds, job->inputs[0], &source, &slab,
             adds ? self->values : self->scratch->slab);
    if (adds) continue;
    if (stacking->op == WP_AVERAGE_BACKWARD) divide(self, &slab, self->scratch->slab);
    if (stacking->op == WP_MAXIMUM_WITH_INDEX) {
      take_slab(true, self, &slab);
    } else {
      take_slab(false, self, &slab);
    }
  }
}

static void finish_results(const wp_fused_job *job, const block *self, wp_range planes) {
  const wp_stacking *stacking = self->stacking;
  const stacks results = stacks_of(wp_result_extents(stacking), planes);
  if (stacking->op == WP_AVERAGE) divide(self, &self->results, self->values);
  write_box(stacking->dtype, job->outputs[0], &results, &self->results, self->values);
  if (stacking->op == WP_MAXIMUM_WITH_INDEX)
    write_box(stacking->index_bytes == 8 ? WP_INT64 : WP_INT32, job->outputs[1], &results, &self->results,
              self->places);
}

int64_t WP_FOR_HOST(wp_pool_stack)(const wp_fused_job *job, wp_fused_thread *thread,
                                   const wp_fused_step *step) {
  scratch *own = (scratch *)thread->scratch;
  if (!thread->warm) own->divided = (wp_box){0};
  thread->warm = true;
  const wp_box *box = &step->outputs;
  block self = {(const wp_stacking *)job->constants, own};
  memcpy(self.results.first, box->first + 1, WP_AXES * sizeof(int64_t));
  memcpy(self.results.extent, box->extent + 1, WP_AXES * sizeof(int64_t));
  find_source(&self);
  wp_box any = self.source;
  const int64_t slabs = wp_volume(any.extent) ? wp_cut_window(any.first, any.extent, WP_STACK_SLAB, 0) : 0;
  // Only a block of one position takes several steps. Its results then wait in a place of each stack's own.
  const bool waits = wp_volume(job->blocks.tile + 1) == 1 && slabs > STEP_SLABS;
  const int64_t first_slab = step->part * STEP_SLABS;
  const wp_range taken = {first_slab, waits ? wp_min(slabs - first_slab, STEP_SLABS) : slabs};
  const int64_t most = WP_LANES * stacks_at_once(&self);
  for (int64_t plane = box->first[0], end = plane + box->extent[0]; plane < end; plane += most) {
    const wp_range planes = {plane, wp_min(end - plane, most)};
    self.stack_count = wp_ceil_div(planes.count, WP_LANES);
    const int64_t slot = waits ? plane % job->blocks.tile[0] : 0;
    self.values = own->values + slot;
    self.places = own->places + slot;
    if (step->part == 0) start_results(&self);
    take_slabs(job, &self, planes, taken);
    if (taken.first + taken.count == slabs) finish_results(job, &self, planes);
  }
  return waits ? wp_ceil_div(slabs, STEP_SLABS) : 1;
}
