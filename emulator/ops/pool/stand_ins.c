#include "emulator/ops/pool/stand_ins.h"

#include "emulator/fused/pool/pool.h"
#include "emulator/fused/stack/stack.h"
#include "emulator/ops/pool/big_kernel/big_kernel.h"
#include "emulator/ops/pool/ksize_one/copy_grid.h"
#include "emulator/ops/pool/tiles.h"

static wp_pooling pooling_of(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  const int64_t channels = wp_last_channels(pool);
  return (wp_pooling){pool->dtype, pool->index_bytes, pool->planes / channels, channels, pool->geometry};
}

static void fuse_outputs(const wp_plan *plan, int64_t first, int64_t end, wp_fused_job *job) {
  const wp_pooling pooling = pooling_of(plan);
  const wp_shape shape = wp_pooling_shape(&pooling);
  wp_boxes_of_elements(&shape, (wp_range){first, wp_min(end, wp_pool_of(plan)->outputs) - first},
                       &job->wanted);
  wp_fuse_pooling(&pooling, job);
}

void wp_tiles_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  const wp_cut *cuts = wp_tile_grid_of(plan)->cuts;
  const wp_pooling pooling = pooling_of(plan);
  const wp_shape shape = wp_pooling_shape(&pooling);
  const wp_grid of_planes = {shape, {cuts[0].inner, cuts[1].inner, cuts[2].inner, cuts[3].inner, 1}};
  // A grid with channels last has no depth.
  const wp_grid of_pixels = {shape, {cuts[0].inner, 1, cuts[1].inner, cuts[2].inner, cuts[3].inner}};
  wp_boxes_of_tiles(wp_pool_of(plan)->channels_last ? &of_pixels : &of_planes, items, &job->wanted);
  wp_fuse_pooling(&pooling, job);
}

// The first part of a split window writes its output.
void wp_windows_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  const int64_t parts = wp_big_kernel_shares_of(plan)->cores_per_window;
  fuse_outputs(plan, wp_ceil_div(items.first, parts), wp_ceil_div(items.first + items.count, parts), job);
}

void wp_chunks_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  fuse_outputs(plan, wp_copy_program_start(&plan->program, items.first),
               wp_copy_program_start(&plan->program, items.first + items.count), job);
}

void wp_rounds_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  fuse_outputs(plan, items.first * plan->threads, (items.first + items.count) * plan->threads, job);
}

wp_unpooling wp_unpooling_of(const wp_plan *plan) {
  return (wp_unpooling){pooling_of(plan), wp_pool_of(plan)->is_adaptive};
}

static wp_stacking stacking_of(const wp_pool *pool) {
  wp_stack_op op = WP_MAXIMUM_WITH_INDEX;
  if (pool->is_average) op = pool->is_backward ? WP_AVERAGE_BACKWARD : WP_AVERAGE;
  return (wp_stacking){op,
                       pool->dtype,
                       pool->index_bytes,
                       pool->planes,
                       pool->geometry,
                       pool->is_adaptive,
                       pool->count_include_pad,
                       pool->divisor_override};
}

bool wp_can_fuse_results(const wp_plan *plan) {
  const wp_pool *pool = wp_pool_of(plan);
  if (!plan->op->indices_input) return pool->is_average || pool->plane <= UINT32_MAX;
  const wp_unpooling unpooling = wp_unpooling_of(plan);
  return wp_can_fuse_unpooling(&unpooling);
}

void wp_results_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  const wp_pool *pool = wp_pool_of(plan);
  if (plan->op->indices_input) {
    const wp_unpooling unpooling = wp_unpooling_of(plan);
    wp_fuse_unpooling(&unpooling, job);
  } else {
    const wp_stacking stacking = stacking_of(pool);
    wp_fuse_stacking(&stacking, job);
  }
  const int64_t first = items.first * plan->threads;
  const int64_t count = wp_min(items.count * plan->threads, wp_pool_results(pool) - first);
  wp_boxes_of_elements(&job->blocks.shape, (wp_range){first, count}, &job->wanted);
}
