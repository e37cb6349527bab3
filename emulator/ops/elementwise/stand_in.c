// A run of tiles is a run of the output's elements.
#include <string.h>

#include "emulator/fused/map/map.h"
#include "emulator/ops/elementwise/elementwise.h"

void wp_broadcast_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job) {
  const wp_broadcast *problem = wp_broadcast_of(plan);
  wp_map map = {problem->op, problem->dtype, problem->input_count, .value_bytes = problem->value_bytes,
                .shape.rank = problem->rank};
  memcpy(map.input_bytes, problem->input_bytes, sizeof map.input_bytes);
  memcpy(map.shape.dims, problem->dims, sizeof map.shape.dims);
  memcpy(map.strides, problem->strides, sizeof map.strides);
  const wp_broadcast_tiling *tiling = (const wp_broadcast_tiling *)plan->tiling;
  const int64_t first = wp_tile_start(problem, tiling, items.first);
  const int64_t end = wp_tile_start(problem, tiling, items.first + items.count);
  wp_fuse_map(&map, (wp_range){first, end - first}, job);
}
