// Chooses how block_sweep.h groups the axes, and the blocks that it takes.
#include <string.h>

#include "emulator/fused/pool/set_up.h"

enum {
  STEP_TAPS = 1 << 20,        // of a block
  PREFETCHED_TAPS = 1 << 16,  // that last in the caches until their block's turn
  NEAR_BYTES = 8192,          // of winners' values, which with their places stay in the nearest cache
  ONE_SWEEP_ROOM = 8192,      // for winners that are read only once
  LONG_RUN = 256,             // outputs in a row that make its ends cheap
  CHANNELS_RUN = 96,          // the same, where channels fill the lanes
  HALO_SHARE = 6,             // a block should advance this many times as far as it overlaps the next
  SCATTERED_ROWS = 128,       // of one window, which the prefetchers can no longer follow
  WIDEST_VECTOR = 64,         // in bytes
  THREAD_BLOCKS = 4,          // for each further thread, so that they end together
};

static const struct {
  bool d_at_once, h_at_once, has_ring;
} groupings[] = {
    {false, false, false}, {true, false, false}, {false, true, false},
    {true, true, false},   {false, false, true}, {false, true, true},
};

typedef struct {
  bool at_once[WP_W];
  int64_t ring;
  int64_t tile[WP_POOLING_RANK];
  double cycles;  // for each output
} choice;

static int64_t near_room(const wp_fused_job *job) { return NEAR_BYTES / wp_pool_setup_of(job)->value_bytes; }

static int64_t cells_of(const wp_fused_job *job) {
  return wp_lanes_of(job->isa) * 4 / wp_pool_setup_of(job)->value_bytes;
}

// All of an axis's outputs take all of its inputs, even any after the last window.
static int64_t inputs_under(const wp_window_geometry *geometry, int axis, int64_t outputs) {
  if (outputs == geometry->output[axis]) return geometry->input[axis];
  return wp_min((outputs - 1) * geometry->stride[axis] + wp_window_reach(geometry, axis),
                geometry->input[axis]);
}

static bool is_one_sweep(const choice *self) { return self->at_once[WP_D] && self->at_once[WP_H]; }

// Of an axis of the boxes: whether the first sweep keeps all of its inputs.
static bool is_swept_later(const choice *self, int axis) {
  return axis > WP_PLANES_AXIS && axis <= WP_W && !self->at_once[axis - 1] &&
         !(axis == WP_D_AXIS && self->ring);
}

// The extent of a block's largest sheet along one of its axes.
static int64_t sheet_extent(const wp_window_geometry *geometry, const choice *self, int axis) {
  const int64_t outputs = self->ring && axis == WP_D_AXIS ? 1 : self->tile[axis];
  return is_swept_later(self, axis) ? wp_max(inputs_under(geometry, axis - 1, outputs), outputs) : outputs;
}

static int64_t sheet_size(const wp_window_geometry *geometry, const choice *self) {
  int64_t size = 1;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++)
    size = wp_mul_sat(size, sheet_extent(geometry, self, axis));
  return size;
}

static int64_t rows_at_once(const wp_window_geometry *geometry, const choice *self) {
  return (self->at_once[WP_D] ? wp_taps_on(geometry, WP_D) : 1) *
         (self->at_once[WP_H] ? wp_taps_on(geometry, WP_H) : 1);
}

// Grows the block from the innermost axis outward, while its sheets stay within `room`.
static void grow_block(const wp_fused_job *job, int64_t room, choice *self) {
  const wp_window_geometry *geometry = &wp_pool_setup_of(job)->pooling.geometry;
  for (int axis = WP_CHANNELS_AXIS; axis >= (self->ring ? WP_H_AXIS : 0); axis--) {
    const int64_t whole = job->blocks.shape.dims[axis];
    int64_t most = room / (sheet_size(geometry, self) / sheet_extent(geometry, self, axis));
    if (is_swept_later(self, axis) && most < geometry->input[axis - 1]) {
      const int64_t windows = (most - wp_window_reach(geometry, axis - 1)) / geometry->stride[axis - 1] + 1;
      most = wp_min(wp_min(most, whole - 1), windows);
    }
    const bool takes_whole_vectors = axis >= WP_W_AXIS && most >= 2 * WP_MOST_CELLS;
    const int64_t unit = takes_whole_vectors ? WIDEST_VECTOR / wp_pool_setup_of(job)->value_bytes : 1;
    const int64_t extent = wp_round_up(wp_even_cut(whole, wp_round_down(wp_max(most, 1), unit)), unit);
    self->tile[axis] = most >= whole ? whole : wp_max(self->tile[axis], extent);
    if (self->tile[axis] < whole) return;
  }
}

static int64_t count_blocks(const wp_fused_job *job, const choice *self) {
  wp_grid blocks = {job->blocks.shape};
  memcpy(blocks.tile, self->tile, sizeof self->tile);
  return wp_grid_tiles(&blocks);
}

// Of the difference between the indices of a block's last input and its first.
static uint64_t index_span(const wp_window_geometry *geometry, const choice *self) {
  int64_t last[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++)
    last[axis] = inputs_under(geometry, axis, self->tile[axis + 1]) - 1;
  return wp_plane_index(geometry->input, last);
}

static uint32_t field_bits(const wp_window_geometry *geometry, const choice *self, int axis) {
  const uint64_t last = (uint64_t)inputs_under(geometry, axis, self->tile[axis + 1]) - 1;
  return last ? 64 - (uint32_t)__builtin_clzll(last) : 0;
}

static bool needs_fields(const wp_pool_setup *setup, const choice *self) {
  return setup->value_bytes == 2 && index_span(&setup->pooling.geometry, self) > UINT16_MAX;
}

static bool places_fit(const wp_pool_setup *setup, const choice *self) {
  const wp_window_geometry *geometry = &setup->pooling.geometry;
  if (index_span(geometry, self) > UINT32_MAX) return false;
  if (!needs_fields(setup, self)) return true;
  uint32_t bits = 0;
  for (int axis = 0; axis < WP_AXES; axis++) bits += field_bits(geometry, self, axis);
  return bits <= 16;
}

static void lay_out_places(wp_pool_setup *setup, const choice *self) {
  const wp_window_geometry *geometry = &setup->pooling.geometry;
  const uint32_t row = (uint32_t)geometry->input[WP_W];
  const uint32_t slice = row * (uint32_t)geometry->input[WP_H];
  setup->place_pitch[WP_W] = 1;
  setup->place_pitch[WP_H] = row;
  setup->place_pitch[WP_D] = slice;
  if (!needs_fields(setup, self)) return;
  const uint32_t w_bits = field_bits(geometry, self, WP_W);
  const uint32_t h_bits = field_bits(geometry, self, WP_H);
  setup->place_pitch[WP_H] = 1U << w_bits;
  setup->place_pitch[WP_D] = 1U << (w_bits + h_bits);
  // A correction is what a step adds to an index, less what the place and the inner correction make of it.
  setup->fields =
      (wp_place_fields){true, .shift = {[WP_H] = w_bits, [WP_D] = w_bits + h_bits},
                        .correction = {[WP_H] = row - (1U << w_bits), [WP_D] = slice - (row << h_bits)}};
}

// A ring goes through as many slices as a step may, while every thread still has some blocks.
static void lengthen_ring(const wp_fused_job *job, int64_t taps, choice *self) {
  const wp_window_geometry *geometry = &wp_pool_setup_of(job)->pooling.geometry;
  const int64_t whole = geometry->output[WP_D];
  const int64_t new_slices = wp_min(geometry->stride[WP_D], geometry->kernel[WP_D]);  // of each window
  const int64_t output_taps = new_slices * taps + geometry->kernel[WP_D];
  const int64_t most = 2 * STEP_TAPS / (sheet_size(geometry, self) * output_taps);
  const int64_t parts = wp_ceil_div(THREAD_BLOCKS * (job->threads - 1) + 1, count_blocks(job, self) / whole);
  self->tile[WP_D_AXIS] = wp_even_cut(whole, wp_min(most, wp_ceil_div(whole, parts)));
}

static int64_t one_sweep_room(const wp_window_geometry *geometry) {
  int64_t room = PREFETCHED_TAPS;
  for (int axis = 0; axis < WP_AXES; axis++)
    room /= wp_min(wp_taps_on(geometry, axis), geometry->stride[axis]);
  return wp_min(room, ONE_SWEEP_ROOM);
}

// The outputs along an axis that outweigh what a block shares with the next, cut evenly.
static int64_t outweigh_halo(const wp_window_geometry *geometry, int axis) {
  const int64_t halo = wp_clamp(wp_window_reach(geometry, axis) - geometry->stride[axis], 0, WP_SWEEP_ROOM);
  const int64_t least = HALO_SHARE * halo / geometry->stride[axis] + 1;
  return wp_ceil_div(geometry->output[axis], wp_max(geometry->output[axis] / least, 1));
}

// Starts from a block that is deep and tall enough to outweigh its overlap, as far as that leaves room for a
// long run, and grows that. False if no block fits.
static bool fit_block(const wp_fused_job *job, choice *self) {
  const wp_pooling *pooling = &wp_pool_setup_of(job)->pooling;
  const wp_window_geometry *geometry = &pooling->geometry;
  const int64_t long_run = wp_shares_vectors(pooling->channels, cells_of(job)) ? LONG_RUN : CHANNELS_RUN;
  const int64_t run = wp_min(geometry->output[WP_W] * pooling->channels, long_run);
  const int64_t taps = rows_at_once(geometry, self) * geometry->kernel[WP_W];
  const int64_t room = self->ring ? WP_SWEEP_ROOM / self->ring - wp_ring_pitch(1) : WP_SWEEP_ROOM;
  const int64_t most = wp_min(room, STEP_TAPS / taps / wp_max(self->ring, 1));
  int64_t *tile = self->tile;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++)
    tile[axis] = is_swept_later(self, axis) ? outweigh_halo(geometry, axis - 1) : 1;
  while (sheet_size(geometry, self) > most / run && tile[WP_D_AXIS] * tile[WP_H_AXIS] > 1) {
    const int axis = tile[WP_D_AXIS] > tile[WP_H_AXIS] ? WP_D_AXIS : WP_H_AXIS;
    tile[axis] = wp_even_cut(geometry->output[axis - 1], wp_min(tile[axis] * 3 / 4, WP_SWEEP_ROOM));
  }
  const int64_t least = sheet_size(geometry, self);
  if (least > most) return false;
  const int64_t near = is_one_sweep(self) ? one_sweep_room(geometry) : near_room(job);
  grow_block(job, wp_min(wp_max(least * run, near), most), self);
  if (self->ring) lengthen_ring(job, taps, self);
  for (int axis = WP_D; axis <= WP_W; axis++) {
    while (tile[axis + 1] > 1 && !places_fit(wp_pool_setup_of(job), self)) {
      tile[axis + 1] = wp_even_cut(geometry->output[axis], tile[axis + 1] * 3 / 4);
      tile[WP_PLANES_AXIS] = 1;
    }
  }
  return places_fit(wp_pool_setup_of(job), self);
}

// That the first sweep leaves, for one plane of a block.
static int64_t slices_swept(const wp_window_geometry *geometry, const choice *self) {
  const int64_t outputs = self->tile[WP_D_AXIS];
  return self->ring ? wp_min(inputs_under(geometry, WP_D, outputs), outputs * geometry->kernel[WP_D])
                    : sheet_extent(geometry, self, WP_D_AXIS);
}

// The cycles of a sweep along one axis, for each of its slabs.
static double slab_cycles(const wp_fused_job *job, const choice *self, int axis, int64_t inner) {
  const wp_window_geometry *geometry = &wp_pool_setup_of(job)->pooling.geometry;
  const int64_t lanes = cells_of(job);
  const int64_t outputs = self->tile[axis + 1];
  const int64_t rows = axis == WP_W ? rows_at_once(geometry, self) : 1;
  const bool packs = axis != WP_W || !self->at_once[WP_H];
  const bool picks = wp_shares_vectors(inner, lanes);
  double vectors = (double)(outputs * wp_ceil_div(inner, lanes));
  if (picks) {
    const int64_t in_reach = (2 * lanes / inner - 1) / geometry->stride[axis] + 1;  // of one shuffle
    const int64_t each = wp_min(lanes / inner, in_reach);
    vectors = packs ? 1.1 * (double)outputs / (double)each : (double)wp_ceil_div(outputs, each);
  }
  double tap = picks || rows > SCATTERED_ROWS ? 1.4 : 1;
  if (axis != WP_W) tap *= 1.3;  // a sheet's places are loaded too
  if (picks && geometry->stride[axis] > 1 && job->isa == WP_ISA_AVX2) tap *= 1.7;  // two shuffles and a blend
  if (wp_pool_setup_of(job)->value_bytes == 2) tap *= 1.4;  // keys take more instructions
  const wp_axis own = wp_axis_of(geometry, axis);
  const bool slides = axis != WP_W && !(axis == WP_D && self->ring) && wp_slides(&own, inner, lanes);
  const int64_t taps = slides ? 2 * own.stride + 3 : own.kernel;
  return vectors * ((double)rows * ((double)taps * tap + 2) + 2);
}

static double sweep_cycles(const wp_fused_job *job, const choice *self) {
  enum { BLOCK_CYCLES = 400, SLICE_CYCLES = 100, PLAN_CYCLES = 3000 };
  const wp_window_geometry *geometry = &wp_pool_setup_of(job)->pooling.geometry;
  const int64_t *tile = self->tile;
  const double planes = (double)tile[WP_PLANES_AXIS];
  const double slices = planes * (double)slices_swept(geometry, self);
  const double rows = slices * (double)sheet_extent(geometry, self, WP_H_AXIS);
  const int64_t row = tile[WP_W_AXIS] * tile[WP_CHANNELS_AXIS];
  double cycles = BLOCK_CYCLES + rows * slab_cycles(job, self, WP_W, tile[WP_CHANNELS_AXIS]);
  if (self->at_once[WP_D] || self->at_once[WP_H]) cycles += slices * SLICE_CYCLES;
  if (self->ring) cycles += slices * SLICE_CYCLES;
  if (!self->at_once[WP_H]) cycles += slices * slab_cycles(job, self, WP_H, row);
  // Neighbouring blocks then differ in their rows, so each plans its picks anew.
  if (!self->at_once[WP_H] && tile[WP_H_AXIS] < geometry->output[WP_H] &&
      wp_shares_vectors(row, cells_of(job)))
    cycles += PLAN_CYCLES;
  if (!self->at_once[WP_D]) cycles += planes * slab_cycles(job, self, WP_D, tile[WP_H_AXIS] * row);
  if (!is_one_sweep(self) && sheet_size(geometry, self) > 2 * near_room(job)) cycles *= 1.4;
  if (self->at_once[WP_D] && wp_window_reach(geometry, WP_D) > geometry->stride[WP_D])
    cycles *= 1.15;  // rereads slices
  const double idling = (double)job->threads / (double)wp_min(count_blocks(job, self), job->threads);
  return idling * cycles / (planes * (double)(tile[WP_D_AXIS] * tile[WP_H_AXIS] * row));
}

static bool can_sweep(const wp_window_geometry *geometry, const choice *self) {
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (geometry->kernel[axis] > WP_SWEEP_KERNEL && (axis == WP_W || !self->at_once[axis])) return false;
    // Only such a dilation can leave a window empty.
    if (geometry->dilation[axis] > geometry->input[axis] && geometry->padding[axis] > 0) return false;
  }
  // Sweeps must keep the order of the taps.
  if (self->at_once[WP_D] && !self->at_once[WP_H] && geometry->kernel[WP_D] > 1) return false;
  return self->ring <= WP_SWEEP_KERNEL && rows_at_once(geometry, self) <= WP_SWEEP_ROWS;
}

bool wp_set_up_sweeps(double rival, wp_pool_setup *setup, wp_fused_job *job) {
  const wp_window_geometry *geometry = &setup->pooling.geometry;
  choice best = {.cycles = rival};
  for (int option = 0; option < WP_COUNT(groupings); option++) {
    choice next = {{groupings[option].d_at_once, groupings[option].h_at_once}};
    if (groupings[option].has_ring)
      next.ring = wp_min(wp_window_reach(geometry, WP_D), geometry->input[WP_D]);
    if (!can_sweep(geometry, &next) || !fit_block(job, &next)) continue;
    next.cycles = sweep_cycles(job, &next);
    if (next.cycles < best.cycles) best = next;
  }
  if (best.cycles >= rival) return false;
  memcpy(setup->at_once, best.at_once, sizeof best.at_once);
  setup->ring = best.ring;
  memcpy(job->blocks.tile, best.tile, sizeof best.tile);
  lay_out_places(setup, &best);
  job->routine = setup->value_bytes == 2 ? WP_ROUTINE_FOR(job->isa, wp_sweep_shorts)
                                         : WP_ROUTINE_FOR(job->isa, wp_sweep_words);
  job->piece_work = sheet_size(geometry, &best) * (best.ring ? slices_swept(geometry, &best) : 1) *
                    (rows_at_once(geometry, &best) * geometry->kernel[WP_W] + 4);
  return true;
}
