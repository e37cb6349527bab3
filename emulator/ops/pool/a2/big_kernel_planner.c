// The 910B's big_kernel: the planner only shares the windows among the cores.
#include "emulator/ops/pool/a2/planning.h"
#include "emulator/ops/pool/stand_ins.h"

enum {
  PIECE_UNIT = WP_REGISTER_BYTES / 2,  // whole repeats, of any type
  NAN_MASK_VALUES = 2560,
};

// Revision 2026-02 may miscount in the tiling data, so the kernel has shares of its own.
typedef struct {
  wp_windows_tiling run;
  wp_big_kernel_shares stated;
} a2_tiling;

static const wp_placed_field fields[] = {
    WP_A2_GEOMETRY(a2_tiling, run.geometry),
    WP_FIELD(a2_tiling, "blockFactor", stated.outputs_per_block),
    WP_FIELD(a2_tiling, "blockTail", stated.blocks_with_one_more),
    WP_FIELD(a2_tiling, "totalIdx", stated.outputs),
    WP_FIELD(a2_tiling, "coreNums", stated.blocks),
};

static const wp_tiling_form form = {WP_PLACED(fields), WP_CHOICES(a2_tiling, stated, stated),
                                    .log = WP_A2_LOG("blockFactor", NULL)};

static bool tile_job(wp_plan *plan, wp_error *error) {
  const int64_t piece = wp_number_or(plan->job.override.piece, WP_A2_PIECE_VALUES);
  if (piece < PIECE_UNIT || piece > WP_A2_PIECE_VALUES || piece % PIECE_UNIT != 0) {
    return wp_illegal(error, "range", "override.piece is %ld; it must be a multiple of %d, up to %d", piece,
                      PIECE_UNIT, WP_A2_PIECE_VALUES);
  }
  const wp_pool *pool = wp_pool_of(plan);
  a2_tiling *tiling = (a2_tiling *)plan->tiling;
  const int64_t counted =
      plan->planner->revision == WP_REVISION_2026_02 ? (uint32_t)pool->outputs : pool->outputs;
  tiling->stated = wp_share_windows(counted, wp_blocks_for(plan), piece);
  plan->block_dim = wp_max(tiling->stated.blocks, 1);
  tiling->run = (wp_windows_tiling){pool->geometry, wp_share_windows(pool->outputs, plan->block_dim, piece)};
  plan->tiling_key = wp_a2_key(plan);
  return true;
}

static bool adopt(wp_plan *plan) {
  a2_tiling *tiling = (a2_tiling *)plan->tiling;
  tiling->run.shares = tiling->stated;
  plan->block_dim = tiling->stated.blocks;
  return wp_can_follow_shares(plan);
}

// Of the largest window, with each run that is contiguous in the input filled to a block.
static int64_t loaded_values(const wp_pool *pool) {
  int64_t run = 1;
  int64_t runs = 1;
  bool is_contiguous = true;
  for (int axis = WP_W; axis >= WP_D; axis--) {
    const int64_t extent = wp_widest_window(&pool->geometry, axis);
    if (is_contiguous) {
      run *= extent;
    } else {
      runs *= extent;
    }
    is_contiguous &= extent == pool->geometry.input[axis];
  }
  return runs * wp_round_up(run, WP_BLOCK_BYTES / pool->value_bytes);
}

static void review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const a2_tiling *tiling = (const a2_tiling *)plan->tiling;
  const int64_t piece = tiling->run.shares.piece_values;
  if (piece != WP_A2_PIECE_VALUES) plan->kernel_changes |= WP_CHANGE_PIECE;
  wp_a2_flag_small_ub(plan, WP_A2_SCRATCH_BYTES + piece * wp_a2_bytes_per_value(pool),
                      "; a run takes shorter pieces");
  const bool count_wraps = pool->outputs > UINT32_MAX && tiling->stated.outputs != pool->outputs;
  if (count_wraps) {
    wp_plan_flag(plan, WP_HAZARD_COUNT_WRAP,
                 "the planner counts %ld outputs as %ld, and the vendor's kernel leaves the rest unwritten",
                 pool->outputs, tiling->stated.outputs);
  }
  if (wp_min(loaded_values(pool), piece) > NAN_MASK_VALUES) {
    wp_plan_flag(
        plan, WP_HAZARD_NAN_OVERRUN,
        "if a piece of over %d values holds a NaN, the vendor's kernel overruns its mask buffer; its "
        "results stay right",
        NAN_MASK_VALUES);
  }
  if (!count_wraps) wp_flag_unsplit_windows(plan, tiling->run.shares.blocks);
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
    .admits_all = "it takes any job without dilation",
    .tile = tile_job,
    .adopt = adopt,
    .review = review,
    .overrides = {"piece"},
    .describe_wider_space = describe_wider_space,
    .kernel = &wp_a2_big_kernel_kernel,
    .stand_in = wp_windows_stand_in,
};
