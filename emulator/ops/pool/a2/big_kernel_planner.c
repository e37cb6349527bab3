// The 910B's big_kernel: the planner only shares the windows among the cores.
#include "emulator/ops/pool/a2/planning.h"
#include "emulator/ops/pool/stand_ins.h"

enum { PIECE_UNIT = WP_REGISTER_BYTES / 2 };  // whole repeats, of any type

static const wp_placed_field fields[] = {
    WP_A2_GEOMETRY(offsetof(wp_a2_windows_tiling, geometry)),
    {"blockFactor", offsetof(wp_a2_windows_tiling, stated.outputs_per_block)},
    {"blockTail", offsetof(wp_a2_windows_tiling, stated.blocks_with_one_more)},
    {"totalIdx", offsetof(wp_a2_windows_tiling, stated.outputs)},
    {"coreNums", offsetof(wp_a2_windows_tiling, stated.blocks)},
};

static const wp_tiling_form form = {
    .placed = fields, .field_count = WP_COUNT(fields), .log = WP_A2_LOG("blockFactor", NULL)};

static bool admits(const wp_plan *plan, wp_note *reason) {
  (void)plan;
  return wp_verdict(true, reason, "it takes any job without dilation");
}

static bool tile_job(wp_plan *plan, const wp_override *override, wp_error *error) {
  const int64_t piece = wp_number_or(override->piece, WP_A2_PIECE_VALUES);
  if (piece < PIECE_UNIT || piece > WP_A2_PIECE_VALUES || piece % PIECE_UNIT != 0) {
    return wp_illegal(error, "range", "override.piece is %ld; it must be a multiple of %d, up to %d", piece,
                      PIECE_UNIT, WP_A2_PIECE_VALUES);
  }
  const wp_pool *pool = wp_pool_of(plan);
  wp_a2_windows_tiling *tiling = (wp_a2_windows_tiling *)plan->tiling;
  const int64_t most_blocks = wp_blocks_for(plan, override);
  const int64_t counted =
      plan->planner->revision == WP_REVISION_2026_02 ? (uint32_t)pool->outputs : pool->outputs;
  tiling->geometry = pool->geometry;
  tiling->stated.outputs_per_block = counted / most_blocks;
  tiling->stated.blocks_with_one_more = counted % most_blocks;
  tiling->stated.outputs = counted;
  tiling->stated.blocks = wp_min(counted, most_blocks);
  const int64_t blocks = wp_max(tiling->stated.blocks, 1);
  tiling->shares = (wp_big_kernel_shares){
      .outputs_per_block = pool->outputs / blocks,
      .blocks_with_one_more = pool->outputs % blocks,
      .outputs = pool->outputs,
      .blocks = blocks,
      .piece_values = piece,
      .cores_per_window = 1,
  };
  plan->choices = WP_FIELDS_FROM(wp_a2_windows_tiling, shares, sizeof *tiling / sizeof(int64_t));
  plan->tiling_key = plan->strategy->key + wp_a2_type_key(pool);
  plan->block_dim = blocks;
  return true;
}

static bool adopt(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  wp_a2_windows_tiling *tiling = (wp_a2_windows_tiling *)plan->tiling;
  wp_big_kernel_shares *shares = &tiling->shares;
  shares->outputs_per_block = tiling->stated.outputs_per_block;
  shares->blocks_with_one_more = tiling->stated.blocks_with_one_more;
  shares->outputs = tiling->stated.outputs;
  plan->block_dim = shares->blocks = tiling->stated.blocks;
  const int64_t items =
      wp_add_sat(wp_mul_sat(shares->blocks, shares->outputs_per_block + 1), shares->outputs);
  return shares->outputs >= 1 && wp_is_offset(items) &&
         wp_is_offset(wp_mul_sat(items / wp_volume(pool->geometry.output) + 1, pool->plane));
}

static void describe_wider_space(const wp_plan *plan, wp_space *space) {
  (void)plan;
  wp_knob *pieces = wp_space_add_number(space, offsetof(wp_override, piece));
  for (int64_t piece = WP_A2_PIECE_VALUES; piece % PIECE_UNIT == 0; piece /= 2) wp_knob_add(pieces, piece);
}

const wp_strategy wp_a2_big_kernel = {
    .name = "big_kernel",
    .summary = "reduces one window at a time across the vector lanes; for wide windows",
    .key = 311110,
    .units = WP_UNIT_UB_VECTOR,
    .forms = {&form},
    .can_run = wp_pool_is_undilated,
    .admits = admits,
    .tile = tile_job,
    .adopt = adopt,
    .review = wp_a2_big_kernel_review,
    .overrides = {"piece"},
    .describe_wider_space = describe_wider_space,
    .kernel = &wp_a2_big_kernel_kernel,
    .stand_in = wp_windows_stand_in,
};
