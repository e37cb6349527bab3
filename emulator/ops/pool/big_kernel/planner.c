#include "emulator/ops/pool/big_kernel/big_kernel.h"

enum { KEY = 611110, RESULT_BYTES = WP_RESULT_SLOTS * (4 + 8) };

static const char *const fields[] = {
    "dInDim", "hInDim", "wInDim",      "dOutDim",   "hOutDim",  "wOutDim",  "kD",       "kH",
    "kW",     "sD",     "sH",          "sW",        "pD",       "pH",       "pW",       "dD",
    "dH",     "dW",     "blockFactor", "blockTail", "totalIdx", "coreNums", "maxCount", "isSigOut"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_big_kernel_tiling), "one name per field");

static int64_t largest_piece(const wp_plan *plan, int64_t result_bytes) {
  return wp_round_down((plan->device.ub_bytes - result_bytes) / 2, WP_REGISTER_BYTES) /
         wp_pool_of(plan)->value_bytes;
}

static bool admits(const wp_plan *plan, wp_note *reason) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_pool_rules *rules = &pool->rules;
  int64_t row_bytes = pool->geometry.kernel[WP_W] * pool->value_bytes;
  int64_t piece = largest_piece(plan, RESULT_BYTES);
  if (row_bytes < rules->big_kernel_row_bytes) {
    return wp_verdict(false, reason, "a window row has %ld bytes, below %ld", row_bytes,
                      rules->big_kernel_row_bytes);
  }
  if (piece <= rules->big_kernel_min_buffer) {
    return wp_verdict(false, reason, "an input buffer holds %ld values, not above %ld", piece,
                      rules->big_kernel_min_buffer);
  }
  return wp_verdict(
      true, reason,
      "a window row has %ld bytes, at least %ld, and an input buffer holds %ld values, above %ld", row_bytes,
      rules->big_kernel_row_bytes, piece, rules->big_kernel_min_buffer);
}

static bool check_piece(const wp_plan *plan, wp_number piece, wp_error *error) {
  const wp_pool *pool = wp_pool_of(plan);
  int64_t results = WP_RESULT_SLOTS * (pool->value_bytes + pool->index_bytes);
  int64_t largest = largest_piece(plan, results);
  if (!piece.given || piece.value <= largest) return wp_override_within("piece", piece, 1, largest, error);
  return wp_illegal(error, "ub_capacity",
                    "override.piece is %ld, which needs 2 x %ld bytes of UB for input and %ld for results, "
                    "and ub_bytes is %ld; "
                    "the largest piece that fits is %ld",
                    piece.value, wp_mul_sat(piece.value, pool->value_bytes), results, plan->device.ub_bytes,
                    largest);
}

static bool tile_job(wp_plan *plan, const wp_override *override, wp_error *error) {
  if (!check_piece(plan, override->piece, error)) return false;
  const wp_pool *pool = wp_pool_of(plan);
  int64_t cores = plan->device.cores;
  int64_t blocks = wp_blocks_for(plan, override);
  wp_big_kernel_tiling *tiling = (wp_big_kernel_tiling *)plan->tiling;
  *tiling = (wp_big_kernel_tiling){
      .geometry = pool->geometry,
      .outputs_per_block = pool->outputs / blocks,
      .blocks_with_one_more = pool->outputs % blocks,
      .outputs = pool->outputs,
      .blocks = wp_min(pool->outputs, blocks),
      .piece_values = wp_number_or(override->piece, largest_piece(plan, RESULT_BYTES)),
      .single_output = wp_volume(pool->geometry.output) == 1,
  };
  plan->tiling_fields = WP_NAMES(fields);
  plan->tiling_key = KEY;
  plan->block_dim = tiling->blocks;
  if (pool->outputs < cores) {
    wp_note_set(wp_plan_hazard(plan, "idle_cores"),
                "a window never spans cores, so %ld outputs keep only %ld of %ld cores busy", pool->outputs,
                pool->outputs, cores);
  }
  return true;
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  wp_knob *piece = wp_space_add_number(space, offsetof(wp_override, piece));
  int64_t taps = wp_pool_window_taps(wp_pool_of(plan));
  int64_t largest = wp_min(largest_piece(plan, RESULT_BYTES), taps);
  for (int64_t size = largest; size >= wp_min(largest, WP_REGISTER_BYTES); size = size * 3 / 4) {
    wp_knob_add(piece, size);
    wp_knob_add(piece, wp_ceil_div(taps, wp_ceil_div(taps, size)));
  }
}

const wp_strategy wp_big_kernel = {
    .name = "big_kernel",
    .summary = "reduces one window at a time across the vector lanes; for wide windows",
    .can_run = wp_pool_is_dense,
    .admits = admits,
    .tile = tile_job,
    .overrides = {"piece"},
    .describe_space = describe_space,
    .kernel = &wp_big_kernel_kernel,
};
