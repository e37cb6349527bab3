// Kernels that only number their items, for plans and fused runs. Each gives way to its real kernel.
#include "emulator/ops/pool/a2/a2.h"

static int64_t no_step(wp_core *core, const wp_program *program, const wp_step *step) {
  (void)core, (void)program, (void)step;
  return 1;
}

static void prepare_tiles(const wp_plan *plan, wp_program *program) {
  const wp_tile_grid *grid = (const wp_tile_grid *)plan->tiling;
  *(wp_tile_grid *)program->constants = *grid;
  wp_tile_grid_describe(grid, program);
  program->item_work = wp_max(plan->summary.taps / program->items, 1);
}

static void prepare_split(const wp_plan *plan, wp_program *program) {
  const wp_split_layout *layout = (const wp_split_layout *)plan->tiling;
  *(wp_split_layout *)program->constants = *layout;
  wp_split_describe(layout, program);
  program->item_work = wp_max(plan->summary.taps / program->items, 1);
}

static void prepare_windows(const wp_plan *plan, wp_program *program) {
  program->items = wp_big_kernel_shares_of(plan)->outputs;
  program->item_name = "window";
  program->item_work = wp_pool_window_taps(wp_pool_of(plan));
}

static int64_t window_of(const wp_program *program, int64_t element) {
  (void)program;
  return element;
}

const wp_kernel wp_no_expand_kernel = {prepare_tiles, wp_tile_program_share, no_step, NULL,
                                       wp_tile_program_item_of};
const wp_kernel wp_a2_big_kernel_kernel = {prepare_windows, NULL, no_step, NULL, window_of};
const wp_kernel wp_split_kernel = {prepare_split, wp_split_share, no_step, NULL, wp_tile_program_item_of};
const wp_kernel wp_huge_kernel_kernel = {prepare_split, wp_split_share, no_step, NULL,
                                         wp_tile_program_item_of};
