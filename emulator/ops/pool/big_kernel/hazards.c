// Where the vendor's big kernel would go wrong or waste the chip.
#include "emulator/ops/pool/big_kernel/big_kernel.h"

enum { CELL_BYTES = 2 * WP_BLOCK_BYTES };  // for a piece's value and position

static int64_t clipped_extent(const wp_window_geometry *geometry, int axis, int64_t output) {
  return wp_reached_inputs(geometry, false, axis, output).count;
}

// Windows grow until they leave the front padding, and never after that.
int64_t wp_widest_window(const wp_window_geometry *geometry, int axis) {
  int64_t inside =
      wp_min(wp_ceil_div(geometry->padding[axis], geometry->stride[axis]), geometry->output[axis] - 1);
  return wp_max(clipped_extent(geometry, axis, inside),
                clipped_extent(geometry, axis, wp_max(inside - 1, 0)));
}

// Only the windows that have blocks are split, and those all fit on the cores.
static void flag_empty_parts(wp_plan *plan, const wp_big_kernel_shares *shares) {
  const wp_window_geometry *geometry = &wp_pool_of(plan)->geometry;
  const int64_t parts = shares->cores_per_window;
  for (int64_t output = 0; output < wp_min(geometry->output[WP_W], shares->blocks); output++) {
    int64_t width = clipped_extent(geometry, WP_W, output);
    if ((parts - 1) * wp_ceil_div(width, parts) < width) continue;
    wp_plan_flag(plan, WP_HAZARD_EMPTY_PART,
                 "a window of %ld columns leaves some of its %ld cores empty; if it holds only -inf, the "
                 "vendor's kernel gives index -1",
                 width, parts);
    return;
  }
}

// What the largest window, or part of one, asks of the input buffer.
typedef struct {
  int64_t rows, columns;
  int64_t values;  // with each slice filled to a block, where the revision does so
  bool whole;      // the vendor's kernel takes it as one piece
} window_load;

static window_load largest_load(const wp_pool *pool, const wp_big_kernel_shares *shares) {
  const wp_window_geometry *geometry = &pool->geometry;
  window_load load = {
      .rows = wp_widest_window(geometry, WP_H),
      .columns = wp_ceil_div(wp_widest_window(geometry, WP_W), shares->cores_per_window),
      .whole = wp_volume(geometry->kernel) <= shares->piece_values && shares->cores_per_window == 1,
  };
  const int64_t unit = pool->traits.loads_by_slice ? WP_BLOCK_BYTES / pool->value_bytes : 1;
  load.values = wp_widest_window(geometry, WP_D) * wp_round_up(load.rows * load.columns, unit);
  return load;
}

static void flag_loads(wp_plan *plan, const wp_big_kernel_shares *shares) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t *input = pool->geometry.input;
  const window_load load = largest_load(pool, shares);
  if (load.whole && load.values > shares->piece_values) {
    wp_plan_flag(plan, WP_HAZARD_SLICE_OVERRUN,
                 "a window's slices, each filled to a block, take %ld values; the vendor's kernel overruns "
                 "its buffer of %ld",
                 load.values, shares->piece_values);
  }
  const int64_t rows_per_load = wp_min(load.rows, shares->piece_values / load.columns);
  const bool one_long_row =
      pool->traits.loads_by_slice && !load.whole && load.rows == input[WP_H] && load.columns == input[WP_W];
  if (rows_per_load > WP_DMA_MAX_ROWS && !one_long_row) {
    wp_plan_flag(plan, WP_HAZARD_DMA_ROWS, "the vendor's kernel loads %ld rows at once, and a DMA takes %d",
                 rows_per_load, WP_DMA_MAX_ROWS);
  }
  const int64_t piece = wp_min(load.values, shares->piece_values);
  if (wp_has_half_lanes(pool) && piece - 1 > INT16_MAX) {
    wp_plan_flag(
        plan, WP_HAZARD_INDEX_WRAP,
        "a piece has up to %ld float16 values; the vendor's kernel keeps their positions in 16 bits, "
        "which reach %d",
        piece, INT16_MAX);
  }
}

static void flag_cells(wp_plan *plan, const wp_big_kernel_shares *shares) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t used = 2 * shares->piece_values * pool->value_bytes +
                       WP_RESULT_SLOTS * (pool->value_bytes + pool->index_bytes) + CELL_BYTES;
  if (used > plan->device.ub_bytes) {
    wp_plan_flag(plan, WP_HAZARD_UB_OVERRUN,
                 "with two cells that its planner leaves out, the vendor's kernel uses %ld bytes of UB, and "
                 "ub_bytes is %ld",
                 used, plan->device.ub_bytes);
  }
}

static void review_2d(wp_plan *plan, const wp_big_kernel_shares *shares) {
  const int64_t taps = wp_volume(wp_pool_of(plan)->geometry.kernel);
  if (shares->cores_per_window > 1) plan->kernel_changes |= WP_CHANGE_SPLIT;
  if (taps > shares->piece_values) {
    wp_plan_flag(plan, WP_HAZARD_UNSET_INDEX,
                 "a window of %ld taps is cut into pieces of %ld; if it holds only -inf, the vendor's kernel "
                 "gives a stale index",
                 taps, shares->piece_values);
  }
  wp_multi_core_flag_miscount(plan);
}

void wp_flag_unsplit_windows(wp_plan *plan, int64_t busy_cores) {
  if (busy_cores >= plan->device.cores) return;
  wp_plan_flag(plan, WP_HAZARD_IDLE_CORES,
               "no window is split, so %ld outputs keep only %ld of %ld cores busy",
               wp_pool_of(plan)->outputs, busy_cores, plan->device.cores);
}

void wp_big_kernel_review(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_big_kernel_shares *shares = wp_big_kernel_shares_of(plan);
  if (shares->cores_per_window > 1) {
    static const char split[] =
        "where windows are split, a core's number alone gives its window and its part";
    wp_plan_mark_unread(plan, "blockFactor", split);
    wp_plan_mark_unread(plan, "blockTail", split);
    flag_empty_parts(plan, shares);
  } else {
    wp_flag_unsplit_windows(plan, wp_min(pool->outputs, shares->blocks));
  }
  flag_loads(plan, shares);
  if (pool->traits.loads_by_slice) flag_cells(plan, shares);
  if (pool->traits.is_flat) review_2d(plan, shares);
}
