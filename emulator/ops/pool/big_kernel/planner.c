#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/stand_ins.h"

// The planner counts on float32 values and int64 indices.
enum { RESULT_BYTES = WP_RESULT_SLOTS * (sizeof(float) + sizeof(int64_t)) };

#define AXES(d, h, w, member) WP_DHW_FIELDS(wp_windows_tiling, d, h, w, geometry.member)
#define WINDOW                                                                              \
  AXES("dInDim", "hInDim", "wInDim", input), AXES("dOutDim", "hOutDim", "wOutDim", output), \
      AXES("kD", "kH", "kW", kernel), AXES("sD", "sH", "sW", stride), AXES("pD", "pH", "pW", padding)
#define SHARES                                                                                   \
  WP_WINDOWS_FIELD("blockFactor", shares.outputs_per_block),                                     \
      WP_WINDOWS_FIELD("blockTail", shares.blocks_with_one_more),                                \
      WP_WINDOWS_FIELD("totalIdx", shares.outputs), WP_WINDOWS_FIELD("coreNums", shares.blocks), \
      WP_WINDOWS_FIELD("maxCount", shares.piece_values), WP_WINDOWS_FIELD("isSigOut", shares.single_output)

// A revision that splits windows has no dilation in its tiling data.
static const wp_placed_field whole_fields[] = {WINDOW, AXES("dD", "dH", "dW", dilation), SHARES};
static const wp_placed_field split_fields[] = {WINDOW, SHARES,
                                               WP_WINDOWS_FIELD("multiCoreNum", shares.cores_per_window)};
static const wp_placed_field fields2d[] = {WP_WINDOWS_GEOMETRY_2D, SHARES};
static const char *const dilations[] = {"dD", "dH", "dW", NULL};

static const wp_tiling_form whole_form = {
    WP_PLACED(whole_fields),
    WP_CHOICES(wp_windows_tiling, shares, shares),
    .log = {.marks = {"isSigOut:"}, .unless = "multiCoreNum:", .unlogged = dilations, .cuts = {{"totalIdx"}}},
};

static const wp_tiling_form split_form = {
    .since = WP_REVISION_2026_08,
    WP_PLACED(split_fields),
    WP_CHOICES(wp_windows_tiling, shares, shares),
    .log = {.marks = {"multiCoreNum:"}, .cuts = {{"totalIdx"}}},
};

static const wp_tiling_form form2d = {
    WP_PLACED(fields2d),
    WP_CHOICES(wp_windows_tiling, shares, shares),
    .log = {.marks = {"isSigOut:"}, .unless = "dInDim:", .unlogged = dilations + 1, .cuts = {{"totalIdx"}}},
};

static bool has_split_form(const wp_pool *pool) { return pool->rules.big_kernel_split.given; }

// In 2-D only an override splits, and that is a change to the vendor's kernel.
static bool can_split(const wp_pool *pool) { return has_split_form(pool) || pool->traits.is_flat; }

static int64_t largest_piece(const wp_plan *plan, int64_t result_bytes) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t fitting =
      wp_round_down((plan->device.ub_bytes - result_bytes) / 2, WP_REGISTER_BYTES) / pool->value_bytes;
  return wp_has_half_lanes(pool) ? wp_min(fitting, INT16_MAX) : fitting;
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t least_row = pool->rules.big_kernel_row_bytes.value;
  const int64_t least_piece = pool->rules.big_kernel_min_buffer.value;
  int64_t row_bytes = pool->geometry.kernel[WP_W] * pool->value_bytes;
  int64_t piece = largest_piece(plan, RESULT_BYTES);
  if (row_bytes < least_row)
    return wp_verdict(false, reason, "a window row has %ld bytes, below %ld", row_bytes, least_row);
  if (piece <= least_piece)
    return wp_verdict(false, reason, "an input buffer holds %ld values, not above %ld", piece, least_piece);
  return wp_verdict(
      true, reason,
      "a window row has %ld bytes, at least %ld, and an input buffer holds %ld values, above %ld", row_bytes,
      least_row, piece, least_piece);
}

static bool check_piece(const wp_plan *plan, wp_number piece, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t results = WP_RESULT_SLOTS * (pool->value_bytes + pool->index_bytes);
  int64_t largest = largest_piece(plan, results);
  const bool is_capped_by_lanes = largest == INT16_MAX;  // and not by the UB
  if (!piece.given || piece.value <= largest || is_capped_by_lanes)
    return wp_override_within("piece", piece, 1, largest, error);
  return wp_illegal(error, "ub_capacity",
                    "override.piece is %ld, which needs 2 x %ld bytes of UB for input and %ld for results, "
                    "and ub_bytes is %ld; the largest piece that fits is %ld",
                    piece.value, wp_mul_sat(piece.value, pool->value_bytes), results, plan->device.ub_bytes,
                    largest);
}

// The cores of all windows meet at one barrier, so each needs a core of its own.
static int64_t most_cores_per_window(const wp_plan *plan, int64_t blocks) {
  const wp_pool *pool = wp_pool_of(plan);
  return can_split(pool) ? wp_max(wp_min(blocks, plan->device.cores) / pool->outputs, 1) : 1;
}

static bool choose_split(const wp_plan *plan, int64_t *parts, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_number given = plan->job.override.cores_per_window;
  const int64_t width = pool->geometry.kernel[WP_W];
  const int64_t most = most_cores_per_window(plan, wp_blocks_for(plan));
  const int64_t planned =
      pool->rules.big_kernel_split.value ? wp_ceil_div(width, wp_ceil_div(width, most)) : 1;
  *parts = wp_number_or(given, planned);
  if (*parts <= most) return wp_override_within("cores_per_window", given, 1, most, error);
  if (!can_split(pool))
    return wp_illegal(error, "strategy",
                      "override.cores_per_window is %ld, but this revision never splits a window", *parts);
  return wp_illegal(error, "barrier",
                    "override.cores_per_window is %ld, but the parts of all %ld windows meet at a barrier, "
                    "and need a core each; the most is %ld",
                    *parts, pool->outputs, most);
}

static void size_launch(wp_plan *plan) {
  const wp_big_kernel_shares *shares = wp_big_kernel_shares_of(plan);
  plan->block_dim = wp_mul_sat(shares->blocks, shares->cores_per_window);
  if (shares->cores_per_window > 1 && plan->block_dim <= WP_MAX_CORES) {
    plan->workspace_bytes =
        WP_VENDOR_WORKSPACE_BYTES + wp_split_workspace(wp_pool_of(plan), plan->block_dim).bytes;
  }
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_number piece = plan->job.override.piece;
  int64_t parts = 1;
  if (!check_piece(plan, piece, error) || !choose_split(plan, &parts, error)) return false;
  wp_windows_tiling *tiling = (wp_windows_tiling *)plan->tiling;
  tiling->geometry = pool->geometry;
  tiling->shares = wp_share_windows(pool->outputs, wp_blocks_for(plan),
                                    wp_number_or(piece, largest_piece(plan, RESULT_BYTES)));
  tiling->shares.single_output = wp_volume(pool->geometry.output) == 1;
  tiling->shares.cores_per_window = parts;
  plan->tiling_key = plan->strategy->key;
  size_launch(plan);
  return true;
}

bool wp_can_follow_shares(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_big_kernel_shares *shares = wp_big_kernel_shares_of(plan);
  const int64_t items =
      wp_add_sat(wp_mul_sat(shares->blocks, shares->outputs_per_block + 1), shares->outputs);
  const int64_t plane_outputs = shares->single_output ? 1 : wp_volume(pool->geometry.output);
  return shares->outputs >= 1 && wp_is_offset(items) &&
         wp_is_offset(wp_mul_sat(items / plane_outputs + 1, pool->plane));
}

static bool adopt(wp_plan *plan) {
  const wp_big_kernel_shares *shares = wp_big_kernel_shares_of(plan);
  plan->workspace_bytes = WP_VENDOR_WORKSPACE_BYTES;
  size_launch(plan);
  return wp_can_follow_shares(plan) && shares->piece_values >= 1 && shares->piece_values <= INT32_MAX &&
         (shares->cores_per_window == 1 || plan->block_dim <= plan->device.cores);
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_knob *piece = wp_space_add_number(space, offsetof(wp_override, piece));
  const int64_t fitting = largest_piece(plan, RESULT_BYTES);
  const int64_t taps = wp_pool_window_taps(pool);
  const int64_t largest = wp_min(fitting, taps);
  // Whole registers, like the vendor's own, since its kernel fills a piece up to one.
  const int64_t unit = WP_REGISTER_BYTES / pool->value_bytes;
  wp_knob_add(piece, fitting);
  for (int64_t size = largest; size >= wp_min(largest, WP_REGISTER_BYTES); size = size * 3 / 4) {
    wp_knob_add(piece, wp_min(wp_round_up(size, unit), fitting));
    wp_knob_add(piece, wp_min(wp_round_up(wp_ceil_div(taps, wp_ceil_div(taps, size)), unit), fitting));
  }
  int64_t most = most_cores_per_window(plan, plan->device.cores);
  if (has_split_form(pool) && most > 1)
    wp_knob_add_divisions(wp_space_add_number(space, offsetof(wp_override, cores_per_window)),
                          pool->geometry.kernel[WP_W], most);
}

#define BIG_KERNEL                                                                                           \
  .name = "big_kernel", .summary = "reduces one window at a time across the vector lanes; for wide windows", \
  .units = WP_UNIT_VECTOR_REGISTERS, .can_run = wp_pool_is_dense, .admits = admits, .tile = tile_job,        \
  .adopt = adopt, .review = wp_big_kernel_review, .overrides = {"piece", "cores_per_window"},                \
  .describe_space = describe_space, .kernel = &wp_big_kernel_kernel, .stand_in = wp_windows_stand_in

const wp_strategy wp_big_kernel = {BIG_KERNEL, .key = 611110, .forms = {&whole_form, &split_form}};
const wp_strategy wp_big_kernel2d = {BIG_KERNEL, .key = 311110, .forms = {&form2d}};
