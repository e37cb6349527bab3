// Where the vendor's big kernel would go wrong or waste the chip.
#include "emulator/ops/pool/big_kernel/big_kernel.h"

enum { CELL_BYTES = 2 * WP_BLOCK_BYTES };  // for a piece's value and position

static int64_t clipped_extent(const wp_window_geometry *geometry, int axis, int64_t output) {
  int64_t start = output * geometry->stride[axis] - geometry->padding[axis];
  return wp_min(start + geometry->kernel[axis], geometry->input[axis]) - wp_max(start, 0);
}

// Windows grow until they leave the front padding, and never after that.
static int64_t widest_extent(const wp_window_geometry *geometry, int axis) {
  int64_t inside =
      wp_min(wp_ceil_div(geometry->padding[axis], geometry->stride[axis]), geometry->output[axis] - 1);
  return wp_max(clipped_extent(geometry, axis, inside),
                clipped_extent(geometry, axis, wp_max(inside - 1, 0)));
}

static void flag_empty_parts(wp_plan *plan, int64_t parts) {
  const wp_window_geometry *geometry = &wp_pool_of(plan)->geometry;
  for (int64_t output = 0; parts > 1 && output < geometry->output[WP_W]; output++) {
    int64_t width = clipped_extent(geometry, WP_W, output);
    if ((parts - 1) * wp_ceil_div(width, parts) < width) continue;
    wp_note_set(wp_plan_hazard(plan, "empty_part"),
                "a window of %ld columns leaves some of its %ld cores empty; if it holds only -inf, the "
                "vendor's kernel gives index -1",
                width, parts);
    return;
  }
}

static void flag_loads(wp_plan *plan, const wp_big_kernel_shares *shares) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_window_geometry *geometry = &pool->geometry;
  const int64_t rows = widest_extent(geometry, WP_H);
  const int64_t columns = wp_ceil_div(widest_extent(geometry, WP_W), shares->cores_per_window);
  const bool whole = wp_volume(geometry->kernel) <= shares->piece_values && shares->cores_per_window == 1;
  int64_t loaded =
      widest_extent(geometry, WP_D) * wp_round_up(rows * columns, WP_BLOCK_BYTES / pool->value_bytes);
  if (whole && loaded > shares->piece_values) {
    wp_note_set(wp_plan_hazard(plan, "slice_overrun"),
                "a window's slices, each filled to a block, take %ld values; the vendor's kernel overruns "
                "its buffer of %ld",
                loaded, shares->piece_values);
  }
  int64_t rows_per_load = wp_min(rows, shares->piece_values / columns);
  if (rows_per_load > WP_DMA_MAX_ROWS &&
      (whole || rows < geometry->input[WP_H] || columns < geometry->input[WP_W])) {
    wp_note_set(wp_plan_hazard(plan, "dma_rows"),
                "the vendor's kernel loads %ld rows at once, and a DMA takes %d", rows_per_load,
                WP_DMA_MAX_ROWS);
  }
  int64_t used = 2 * shares->piece_values * pool->value_bytes +
                 WP_RESULT_SLOTS * (pool->value_bytes + pool->index_bytes) + CELL_BYTES;
  if (used > plan->device.ub_bytes) {
    wp_note_set(wp_plan_hazard(plan, "ub_overrun"),
                "with two cells that its planner leaves out, the vendor's kernel uses %ld bytes of UB, and "
                "ub_bytes is %ld",
                used, plan->device.ub_bytes);
  }
}

void wp_big_kernel_flag_hazards(wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const wp_big_kernel_shares *shares = wp_big_kernel_shares_of(plan);
  if (pool->outputs < plan->device.cores && shares->cores_per_window == 1) {
    wp_note_set(wp_plan_hazard(plan, "idle_cores"),
                "no window is split, so %ld outputs keep only %ld of %ld cores busy", pool->outputs,
                pool->outputs, plan->device.cores);
  }
  flag_empty_parts(plan, shares->cores_per_window);
  if (pool->traits.loads_by_slice) flag_loads(plan, shares);
}
