// Where the vendor's two kernels for jobs without dilation would go wrong or waste the 910B.
#include "emulator/ops/pool/a2/planning.h"

enum {
  PADDING_SCRATCH_BYTES = 256,
  MOST_STRIDE = 255,  // in blocks, of an instruction with two sources
  BIG_KERNEL_SCRATCH_BYTES = 5632,
  NAN_MASK_VALUES = 2560,
};

// Neither planner reads ub_bytes.
static void flag_small_ub(wp_plan *plan, int64_t needed, const char *repair) {
  if (needed <= wp_a2_usable_bytes(plan)) return;
  wp_plan_flag(plan, WP_HAZARD_UB_OVERRUN,
               "the vendor's kernel uses %ld bytes of UB and %d for its selects, and ub_bytes is %ld%s",
               needed, WP_A2_SELECT_BYTES, plan->device.ub_bytes, repair);
}

// An output that starts in the left padding has a select forced at its first real tap.
static bool misses_forced_select(const wp_pool *pool, const wp_tile_grid *grid) {
  const int64_t stride = grid->stride[WP_W], columns = grid->cuts[WP_AXES].inner;
  const int64_t position_blocks =
      wp_round_up(grid->cuts[0].inner, 16) * wp_a2_compute_bytes(pool) / WP_BLOCK_BYTES;
  if (stride * position_blocks > MOST_STRIDE && columns > 1 && grid->pad_left > stride) return true;
  return pool->dtype == WP_FLOAT16 && columns > 8 && grid->pad_left > 8 * stride;
}

void wp_no_expand_review(wp_plan *plan) {
  static const char *const back_pads[] = {"pb", "pr", "pd"};
  const wp_no_expand_tiling *tiling = (const wp_no_expand_tiling *)plan->tiling;
  for (int i = 0; i < WP_COUNT(back_pads); i++)
    wp_plan_mark_unread(plan, back_pads[i], "it only decides the tiling key");
  // No tile would fit the smallest UBs. A given tiling is run as it is.
  plan->borrows_ub = !plan->job.tiling.given;
  flag_small_ub(plan, wp_no_expand_footprint(tiling) + PADDING_SCRATCH_BYTES,
                plan->borrows_ub ? "; a run has the chip's whole UB" : "");
  if (misses_forced_select(wp_pool_of(plan), &tiling->grid)) {
    wp_plan_flag(
        plan, WP_HAZARD_PADDING_INDEX,
        "with padding %ld and stride %ld on axis W, the vendor's kernel gives a window of only -inf an "
        "index in the padding",
        tiling->grid.pad_left, tiling->grid.stride[WP_W]);
  }
  if (plan->planner->revision == WP_REVISION_2026_02) {
    wp_plan_flag(
        plan, WP_HAZARD_MISSING_BARRIER,
        "the vendor's kernel has no barrier between its last max and the transposition; 2026-08 adds one");
  }
  wp_tile_flag_idle_cores(plan, &tiling->grid);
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

void wp_a2_big_kernel_review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_a2_windows_tiling *tiling = (const wp_a2_windows_tiling *)plan->tiling;
  const int64_t piece = tiling->shares.piece_values;
  if (piece != WP_A2_PIECE_VALUES) plan->kernel_changes |= WP_CHANGE_PIECE;
  flag_small_ub(plan, BIG_KERNEL_SCRATCH_BYTES + piece * (pool->value_bytes + 2 * (int64_t)sizeof(float)),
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
  if (tiling->shares.blocks < plan->device.cores && !count_wraps) {
    wp_plan_flag(plan, WP_HAZARD_IDLE_CORES,
                 "no window is split, so %ld outputs keep only %ld of %ld cores busy", pool->outputs,
                 tiling->shares.blocks, plan->device.cores);
  }
}
