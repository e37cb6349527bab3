#include "emulator/fused/map/map.h"

_Static_assert(sizeof(wp_map) <= WP_FUSED_CONSTANT_BYTES, "the constants must fit in a job");

// A block is a run of consecutive elements.
void wp_fuse_map(const wp_map *map, wp_range elements, wp_fused_job *job) {
  *(wp_map *)job->constants = *map;
  job->failure = "integer division by zero";
  job->routine = WP_ROUTINE_FOR(job->isa, wp_map_block);
  wp_boxes_of_elements(&map->shape, elements, &job->wanted);
  job->blocks.shape = map->shape;
  int64_t room = WP_MAP_BLOCK_BYTES / map->value_bytes;
  for (int axis = map->shape.rank - 1; axis >= 0; axis--) {
    job->blocks.tile[axis] = wp_min(map->shape.dims[axis], room);
    room /= job->blocks.tile[axis];
  }
  job->piece_work = WP_MAP_BLOCK_BYTES / 4;
}
