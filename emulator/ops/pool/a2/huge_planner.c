// huge_kernel: a tile is one output, and its box holds a piece of the window.
#include <string.h>

#include "emulator/ops/pool/a2/planning.h"
#include "emulator/ops/pool/stand_ins.h"

enum { LANES = 8, VALUE_WORDS = 128 };  // for every type
enum {
  SLOT_ELEMENTS = 2 * LANES,
  SLOT_BYTES = SLOT_ELEMENTS * WP_A2_WORD_BYTES
};  // in the workspace, for a piece
enum {
  MOST_GUARDED = 1 << 21
};  // a window's taps times a slice's, up to which float32 decodes their numbers

// It has one tap on the axes before `cut`, and all of them after it.
static wp_sized_box size_piece(const wp_pool *pool, int cut, int64_t length) {
  wp_sized_box piece = {.sizes.value_words = VALUE_WORDS, .bytes = INT64_MAX};
  for (int axis = 0; axis < WP_AXES; axis++) {
    piece.extent[axis] = axis < cut ? 1 : pool->geometry.kernel[axis];
    if (axis == cut) piece.extent[axis] = length;
    piece.sizes.box[axis] = (piece.extent[axis] - 1) * pool->geometry.dilation[axis] + 1;
  }
  piece.stored = wp_split_stored(pool, piece.sizes.box, WP_W);
  if (piece.stored > WP_MAX_UB_BYTES) return piece;
  const int64_t taps = wp_volume(piece.extent);
  wp_split_sizes *sizes = &piece.sizes;
  wp_split_size_box(pool, piece.stored, LANES, sizes);
  if (taps <= LANES) sizes->input_words += (int64_t)LANES * LANES;
  piece.bytes = wp_split_bytes(sizes, wp_round_up(taps, LANES) * LANES);
  return piece;
}

static bool fits(const wp_plan *plan, int cut, int64_t length) {
  return size_piece(wp_pool_of(plan), cut, length).bytes <= wp_a2_usable_bytes(plan);
}

// One tap fits in any UB.
static wp_sized_box planned_piece(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  for (int cut = WP_D;; cut++) {
    const int64_t length = wp_split_largest(plan, cut, wp_max(pool->geometry.kernel[cut] - 1, 1), fits);
    if (length > 0 || cut == WP_W) return size_piece(pool, cut, wp_max(length, 1));
  }
}

// Whole slices if one has no more than those taps, else whole rows, else a stretch of a row.
static wp_sized_box piece_within(const wp_pool *pool, int64_t taps) {
  const int64_t *kernel = pool->geometry.kernel;
  const int64_t slice = kernel[WP_H] * kernel[WP_W];
  if (taps >= slice) return size_piece(pool, WP_D, taps / slice);
  return taps >= kernel[WP_W] ? size_piece(pool, WP_H, taps / kernel[WP_W]) : size_piece(pool, WP_W, taps);
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  return wp_verdict(true, reason, "it takes any job with dilation, here in pieces of %s taps",
                    wp_format_list(planned_piece(plan).extent, WP_AXES).text);
}

// The vendor's estimate of the pieces, and a running slot; but elements are counted as bytes.
static int64_t planned_slot_bytes(const wp_split_layout *layout) {
  int64_t pieces = 1;
  for (int axis = 0; axis < WP_AXES; axis++) {
    const int64_t box = layout->sizes.box[axis];
    pieces = wp_mul_sat(pieces, box + layout->geometry.kernel[axis] - 1) / box;
  }
  return wp_mul_sat(wp_add_sat(pieces, 1), SLOT_ELEMENTS);
}

static void take_piece(wp_plan *plan, const wp_sized_box *piece) {
  wp_split_layout *layout = wp_split_layout_of(plan);
  memcpy(layout->piece, piece->extent, sizeof layout->piece);
  layout->stored = piece->stored;
  plan->workspace_bytes =
      wp_add_sat(WP_VENDOR_WORKSPACE_BYTES, wp_mul_sat(plan->block_dim, planned_slot_bytes(layout)));
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_number given = plan->job.override.piece;
  const wp_pool *pool = wp_pool_of(plan);
  if (!wp_override_within("piece", given, 1, wp_volume(pool->geometry.kernel), error)) return false;
  const wp_sized_box piece = given.given ? piece_within(pool, given.value) : planned_piece(plan);
  if (piece.bytes > wp_a2_usable_bytes(plan)) {
    return wp_illegal(
        error, "ub_capacity",
        "override.piece is %ld, and its box of %s inputs needs more than the %ld bytes of UB that there are; "
        "the largest piece that fits is %ld",
        given.value, wp_format_list(piece.sizes.box, WP_AXES).text, wp_a2_usable_bytes(plan),
        wp_volume(planned_piece(plan).extent));
  }
  wp_split_layout *layout = wp_split_begin(plan, WP_W, LANES, wp_one_output);
  layout->sizes = piece.sizes;
  take_piece(plan, &piece);
  return true;
}

// The tiling data has no piece, so the box must be that of some piece.
static bool adopt(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t *box = wp_split_layout_of(plan)->sizes.box;
  int64_t taps[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++)
    taps[axis] = wp_ceil_div(box[axis], pool->geometry.dilation[axis]);
  if (wp_volume(taps) < 1 || wp_volume(taps) > wp_min(wp_volume(pool->geometry.kernel), WP_MAX_UB_BYTES))
    return false;
  const wp_sized_box piece = piece_within(pool, wp_volume(taps));
  if (memcmp(box, piece.sizes.box, sizeof piece.sizes.box) != 0) return false;
  take_piece(plan, &piece);
  return wp_split_can_launch(plan);
}

static void flag_memory(wp_plan *plan, const wp_split_layout *layout) {
  const wp_split_sizes *sizes = &layout->sizes;
  const int64_t needed = wp_split_bytes(sizes, layout->lanes * wp_volume(sizes->box));
  if (needed > wp_a2_usable_bytes(plan)) {
    wp_plan_flag(plan, WP_HAZARD_UB_OVERRUN,
                 "with tap numbers for a piece's whole box, the vendor's kernel uses %ld bytes of UB, and "
                 "there are %ld",
                 needed, wp_a2_usable_bytes(plan));
  }
  int64_t pieces[WP_AXES];
  for (int axis = 0; axis < WP_AXES; axis++)
    pieces[axis] = wp_ceil_div(layout->geometry.kernel[axis], sizes->box[axis]);
  const int64_t used =
      wp_mul_sat(SLOT_BYTES * wp_split_working_cores(plan, layout), wp_add_sat(wp_volume(pieces), 1));
  const int64_t planned = wp_mul_sat(plan->block_dim, planned_slot_bytes(layout));
  if (used > planned) {
    wp_plan_flag(
        plan, WP_HAZARD_SLOT_OVERRUN,
        "the vendor's kernel uses %ld bytes of workspace for its pieces, and the planner asks for %ld", used,
        planned);
  }
}

static void review(wp_plan *plan) {
  const wp_split_layout *layout = wp_split_layout_of(plan);
  const int64_t *kernel = layout->geometry.kernel;
  for (int axis = 0; axis < WP_AXES; axis++) {
    if (layout->piece[axis] == 1 || layout->geometry.dilation[axis] == 1) continue;
    wp_plan_flag(plan, WP_HAZARD_SKIPPED_DILATION,
                 "a piece has %ld taps on the dilated axis %c; the vendor's kernel takes neighbouring inputs "
                 "for them, and gives wrong values",
                 layout->piece[axis], wp_axis_letter(axis));
  }
  flag_memory(plan, layout);
  if (wp_mul_sat(wp_volume(kernel), kernel[WP_H] * kernel[WP_W]) > MOST_GUARDED) {
    wp_plan_flag(
        plan, WP_HAZARD_INDEX_ROUNDING,
        "the vendor's kernel splits tap numbers in float32, and with %ld taps it can give wrong indices",
        wp_volume(kernel));
  }
  wp_split_review(plan);
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  const int64_t *kernel = wp_pool_of(plan)->geometry.kernel;
  const int64_t most = wp_volume(planned_piece(plan).extent);
  wp_knob *pieces = wp_space_add_number(space, offsetof(wp_override, piece));
  wp_knob_add(pieces, most);
  wp_knob_add_runs(pieces, kernel, WP_AXES, most, wp_knob_add_divisions);
}

const wp_strategy wp_huge_kernel = {
    .name = "huge_kernel",
    .summary = "910B, dilated: as split_w, on pieces of one window at a time",
    .key = 111110,
    .units = WP_UNIT_UB_VECTOR,
    .forms = {&wp_huge_form},
    .can_run = wp_a2_is_dilated,
    .admits = admits,
    .tile = tile_job,
    .adopt = adopt,
    .review = review,
    .overrides = {"piece"},
    .describe_space = describe_space,
    .kernel = &wp_huge_kernel_kernel,
    .stand_in = wp_tiles_stand_in,
};
