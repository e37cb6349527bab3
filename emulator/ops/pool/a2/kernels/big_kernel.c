// An item is one output, and each step loads a piece of its window, reduces it, and merges the winner.
#include <math.h>

#include "emulator/device/scalar.h"
#include "emulator/ops/pool/a2/kernels/transfers.h"

enum {
  LEVELS = 3,  // of reductions, which bring any piece down to one value
  LEVEL_BYTES = 640,
  WINDOWS_IN_BATCH = 16,
  PIECE_OVERHEAD_TAPS = 1000,
  MERGE_INSTRUCTIONS = 8,
};

typedef struct {
  wp_window_geometry geometry;
  wp_big_kernel_shares shares;
  wp_dtype dtype, lane_type;
  int64_t index_bytes;
  wp_ub_buffer value, index, maxima, lanes, mask, input, cast, ramp;
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

// Where the vendor's buffers would overflow a small UB, pieces are shorter.
static void prepare(const wp_plan *plan, wp_program *program) {
  const wp_pool *pool = wp_pool_of(plan);
  constants *self = (constants *)program->constants;
  *self = (constants){pool->geometry, *wp_big_kernel_shares_of(plan), pool->dtype,
                      wp_a2_compute_type(pool->dtype), pool->index_bytes};
  const int64_t room = (wp_a2_usable_bytes(plan) - WP_A2_SCRATCH_BYTES) / wp_a2_bytes_per_value(pool);
  const int64_t values = wp_min(self->shares.piece_values, wp_round_down(room, wp_vlanes(WP_FLOAT16)));
  self->shares.piece_values = values;
  self->value = wp_program_allocate(program, "value", WP_BLOCK_BYTES);
  self->index = wp_program_allocate(program, "index", WP_BLOCK_BYTES);
  self->maxima = wp_program_allocate(program, "maxima", (int64_t)LEVELS * LEVEL_BYTES);
  self->lanes = wp_program_allocate(program, "their lanes", (int64_t)LEVELS * LEVEL_BYTES);
  self->mask = wp_program_allocate(program, "mask", WP_A2_SCRATCH_BYTES - program->ub_bytes);
  self->input = wp_program_allocate(program, "input", values * pool->value_bytes);
  self->cast = wp_program_allocate(program, "cast", values * (int64_t)sizeof(float));
  self->ramp = wp_program_allocate(program, "ramp", values * (int64_t)sizeof(float));
  program->items = self->shares.outputs;
  program->item_name = "window";
  program->batch = WINDOWS_IN_BATCH;
  const int64_t taps = wp_pool_window_taps(pool);
  program->item_work = wp_add_sat(taps, wp_mul_sat(wp_ceil_div(taps, values), PIECE_OVERHEAD_TAPS));
  wp_describe_windows(&self->geometry, program);
}

// An override can launch more blocks than there are windows.
static wp_range share(const wp_program *program, int64_t block) {
  const wp_big_kernel_shares *shares = &((const constants *)program->constants)->shares;
  return block < shares->blocks ? wp_windows_share(shares, block) : (wp_range){INT64_MAX, 0};
}

static int64_t item_of(const wp_program *program, int64_t element) {
  (void)program;
  return element;
}

// Sets the box to one piece of the output's window, and returns how many there are. A run of neighbouring
// taps is the whole window, a slice or a row. `plane_start` is where the plane begins in the input.
static int64_t cut_piece(const constants *self, const wp_step *at, wp_transfer *box, int64_t *plane_start) {
  const int64_t *input = self->geometry.input;
  int64_t corner[WP_AXES], extent[WP_AXES];
  *plane_start = wp_clip_window(&self->geometry, false, at->item, corner, extent) * wp_volume(input);
  int64_t strides[WP_AXES] = {input[WP_H] * input[WP_W], input[WP_W], 1};
  // Whole rows of the input join into one run, and then so do whole slices.
  for (int joins = 0; joins < 2 && extent[WP_W] == strides[WP_H]; joins++) {
    extent[WP_W] *= extent[WP_H];
    extent[WP_H] = extent[WP_D];
    extent[WP_D] = 1;
    strides[WP_H] = strides[WP_D];
  }
  const int64_t block = wp_block_elements(self->dtype);
  const int64_t runs = self->shares.piece_values / wp_round_up(extent[WP_W], block);
  int64_t skipped[WP_AXES] = {0};
  const int64_t pieces =
      wp_cut_window(skipped, extent, runs ? runs * extent[WP_W] : self->shares.piece_values, at->part);
  const int64_t pitch = wp_round_up(extent[WP_W], block);
  *box = (wp_transfer){WP_INPUT,
                       *plane_start + (int64_t)wp_plane_index(input, corner),
                       extent[WP_W],
                       {{.count = 1},
                        {extent[WP_D], strides[WP_D], extent[WP_H] * pitch},
                        {extent[WP_H], strides[WP_H], pitch}},
                       WP_BY_ROW};
  for (int axis = 0; axis < WP_AXES; axis++) box->at += skipped[axis] * strides[axis];
  return pieces;
}

// The library's reduction: the first place of the maximum. Each level reduces the maxima of the one before.
static int64_t find_maximum(wp_core *core, const constants *self, wp_dtype type, wp_ub_operand values,
                            int64_t count) {
  const int64_t bytes = wp_dtypes[type].bytes;
  int64_t level = 0;
  do {
    const wp_repeats work = wp_counted(core, type, count);
    const wp_ub_operand maxima = wp_dense(&self->maxima, level * LEVEL_BYTES);
    wp_ub_reduce_max(work, maxima, wp_dense(&self->lanes, level * LEVEL_BYTES), values);
    values = maxima;
    count = work.repeats;
    level++;
  } while (count > 1);
  int64_t place = 0;
  for (level--; level >= 0; level--) {
    const uint64_t lane = wp_scalar_load(core, &self->lanes, level * LEVEL_BYTES / bytes + place, bytes);
    place = place * wp_vlanes(type) + (wp_has_data(core) ? (int64_t)lane : 0);
  }
  return place;
}

static int64_t find_last_nan(wp_core *core, const constants *self, wp_ub_operand values, int64_t count) {
  const int64_t block = wp_block_elements(WP_FLOAT32);
  for (int64_t place = 0; place < block; place++)
    wp_scalar_store(core, &self->ramp, place, sizeof(float), wp_float_bits((float)place));
  for (int64_t done = block; done < count; done *= 2) {
    wp_ub_binary(wp_counted(core, WP_FLOAT32, wp_min(done, count - done)),
                 wp_dense(&self->ramp, done * (int64_t)sizeof(float)), wp_dense(&self->ramp, 0), WP_V_ADD,
                 wp_scalar(wp_float_bits((float)done)));
  }
  const wp_ub_operand is_nan = wp_dense(&self->mask, 0), places = wp_dense(&self->cast, 0);
  wp_ub_compare(wp_counted(core, self->lane_type, count), is_nan, values, WP_V_NOT_EQUAL, values);
  wp_ub_select(wp_counted(core, WP_FLOAT32, count), places, is_nan, wp_dense(&self->ramp, 0),
               wp_scalar(wp_float_bits(-1)));
  return find_maximum(core, self, WP_FLOAT32, places, count);
}

// The place of the loaded piece's winner, whose bits it also gives.
static int64_t find_winner(wp_core *core, const constants *self, int64_t count, uint64_t *bits) {
  const int64_t bytes = wp_dtypes[self->dtype].bytes;
  const bool widens = self->dtype != self->lane_type;
  const wp_ub_operand values = wp_dense(widens ? &self->cast : &self->input, 0);
  if (widens)
    wp_move_rows(core, (wp_rows){&self->cast, self->lane_type}, (wp_rows){&self->input, self->dtype}, 1,
                 count);
  int64_t place = find_maximum(core, self, self->lane_type, values, count);
  *bits = wp_scalar_load(core, &self->input, place, bytes);
  if (!wp_has_data(core) || !isnan(wp_value_of(self->dtype, *bits))) return place;
  const int64_t weight = wp_begin_uncounted(core);
  place = find_last_nan(core, self, values, count);
  *bits = wp_scalar_load(core, &self->input, place, bytes);
  wp_end_uncounted(core, weight);
  return place;
}

// A later piece wins if it is greater, or a NaN.
static void merge(wp_core *core, const constants *self, bool is_first, uint64_t bits, uint64_t index) {
  const int64_t bytes = wp_dtypes[self->dtype].bytes;
  wp_scalar_compute(core, MERGE_INSTRUCTIONS);
  if (!is_first) {
    const uint64_t best = wp_scalar_load(core, &self->value, 0, bytes);
    const uint64_t best_index = wp_scalar_load(core, &self->index, 0, self->index_bytes);
    const float value = wp_value_of(self->dtype, bits);
    if (!isnan(value) && !(value > wp_value_of(self->dtype, best))) {
      bits = best;
      index = best_index;
    }
  }
  wp_scalar_store(core, &self->value, 0, bytes, bits);
  wp_scalar_store(core, &self->index, 0, self->index_bytes, index);
}

static void store_element(wp_core *core, int slot, int64_t element, wp_ub_buffer buffer, int64_t bytes) {
  const wp_dma store = wp_dma_row(slot, element * bytes, buffer, bytes);
  wp_dma_store(core, &store);
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = (const constants *)program->constants;
  wp_transfer box;
  int64_t plane_start;
  const int64_t pieces = cut_piece(self, at, &box, &plane_start);
  const wp_dma_loop *slices = &box.loops[WP_BY_SLICE], *rows = &box.loops[WP_BY_ROW];
  wp_transfer_in(core, &box, (wp_rows){&self->input, self->dtype});
  uint64_t bits;
  const int64_t place = find_winner(core, self, slices->count * slices->ub_stride, &bits);
  const int64_t index = box.at - plane_start + place / slices->ub_stride * slices->global_stride +
                        place % slices->ub_stride / rows->ub_stride * rows->global_stride +
                        place % rows->ub_stride;
  merge(core, self, at->part == 0, bits, (uint64_t)index);
  if (at->part < pieces - 1) return pieces;
  store_element(core, WP_VALUES, at->item, self->value, wp_dtypes[self->dtype].bytes);
  store_element(core, WP_INDICES, at->item, self->index, self->index_bytes);
  return pieces;
}

const wp_kernel wp_a2_big_kernel_kernel = {
    .prepare = prepare, .share = share, .step = step, .item_of = item_of};
