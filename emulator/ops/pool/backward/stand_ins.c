// Which elements each strategy's items own, and in which order it sums them, for the fused routine.
#include "emulator/ops/pool/stand_ins.h"
#include "emulator/ops/pool/backward/kernel.h"
#include "emulator/ops/pool/ksize_one/copy_grid.h"

void wp_backward_chunks_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  wp_unpooling unpooling = wp_unpooling_of(plan);
  unpooling.copies = true;
  wp_fuse_unpooling(&unpooling, job);
  const int64_t first = wp_copy_program_start(&plan->program, items.first);
  const int64_t end =
      wp_min(wp_copy_program_start(&plan->program, items.first + items.count), wp_pool_of(plan)->outputs);
  wp_boxes_of_elements(&job->blocks.shape, (wp_range){first, end - first}, &job->wanted);
}

static void order_of_tile(const void *launch, const int64_t windows[WP_AXES], wp_scatter_order *order) {
  *order = wp_pass_schedule_for(launch, windows, windows).order;
}

static wp_unpooling unpooling_of_tiles(const wp_plan *plan) {
  const wp_backward_launch *launch = wp_backward_launch_of(plan);
  wp_unpooling unpooling = wp_unpooling_of(plan);
  if (launch->variant == WP_NHWC_WIDE || launch->variant == WP_SCALAR_ADDS) return unpooling;
  unpooling.order_of = order_of_tile;
  unpooling.plan = launch;
  for (int axis = 0; axis < WP_POOLING_RANK; axis++) unpooling.tile[axis] = launch->tiling.cuts[axis].inner;
  return unpooling;
}

bool wp_backward_tiles_can_fuse(const wp_plan *plan) {
  const wp_unpooling unpooling = unpooling_of_tiles(plan);
  return wp_can_fuse_unpooling(&unpooling);
}

void wp_backward_tiles_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  const wp_unpooling unpooling = unpooling_of_tiles(plan);
  wp_fuse_unpooling(&unpooling, job);
  const wp_shape shape = job->blocks.shape;
  const int *axes = wp_backward_numbering;
  wp_grid numbered = {{WP_POOLING_RANK}};
  for (int i = 0; i < WP_POOLING_RANK; i++) {
    numbered.shape.dims[i] = shape.dims[axes[i]];
    numbered.tile[i] = wp_min(wp_backward_launch_of(plan)->tiling.cuts[axes[i]].inner, shape.dims[axes[i]]);
  }
  wp_boxes_of_tiles(&numbered, items, &job->wanted);
  for (wp_box *box = job->wanted.boxes; box < job->wanted.boxes + job->wanted.count; box++) {
    const wp_box found = *box;
    for (int i = 0; i < WP_POOLING_RANK; i++) {
      box->first[axes[i]] = found.first[i];
      box->extent[axes[i]] = found.extent[i];
    }
  }
}
