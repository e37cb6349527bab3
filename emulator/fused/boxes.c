#include "emulator/fused/boxes.h"

static int64_t tiles_on(const wp_grid *grid, int axis) {
  const int64_t extent = grid->shape.dims[axis];
  return grid->tile[axis] >= extent ? 1 : wp_ceil_div(extent, grid->tile[axis]);
}

int64_t wp_grid_tiles(const wp_grid *grid) {
  int64_t tiles = 1;
  for (int axis = 0; axis < grid->shape.rank; axis++) tiles *= tiles_on(grid, axis);
  return tiles;
}

void wp_grid_tile(const wp_grid *grid, int64_t number, wp_box *tile) {
  for (int axis = grid->shape.rank - 1; axis >= 0; axis--) {
    const int64_t tiles = tiles_on(grid, axis);
    tile->first[axis] = tiles == 1 ? 0 : number % tiles * grid->tile[axis];
    tile->extent[axis] = wp_min(grid->tile[axis], grid->shape.dims[axis] - tile->first[axis]);
    if (tiles > 1) number /= tiles;
  }
}

// Takes the largest box that starts at the run's first tile, until the run is used up.
void wp_boxes_of_tiles(const wp_grid *grid, wp_range tiles, wp_boxes *set) {
  for (set->count = 0; tiles.count > 0; set->count++) {
    wp_box *box = &set->boxes[set->count];
    wp_grid_tile(grid, tiles.first, box);
    int64_t taken = 1;
    for (int axis = grid->shape.rank - 1; axis >= 0; axis--) {
      const int64_t all = tiles_on(grid, axis);
      const int64_t count = wp_min(all - box->first[axis] / grid->tile[axis], tiles.count / taken);
      box->extent[axis] = wp_min(count * grid->tile[axis], grid->shape.dims[axis] - box->first[axis]);
      taken *= count;
      if (count < all) break;
    }
    tiles = (wp_range){tiles.first + taken, tiles.count - taken};
  }
}

void wp_boxes_of_elements(const wp_shape *shape, wp_range elements, wp_boxes *set) {
  wp_grid grid = {*shape};
  for (int axis = 0; axis < WP_MAX_RANK; axis++) grid.tile[axis] = 1;
  wp_boxes_of_tiles(&grid, elements, set);
}

bool wp_box_intersect(int rank, const wp_box *a, const wp_box *b, wp_box *common) {
  for (int axis = 0; axis < rank; axis++) {
    const int64_t end = wp_min(a->first[axis] + a->extent[axis], b->first[axis] + b->extent[axis]);
    common->first[axis] = wp_max(a->first[axis], b->first[axis]);
    common->extent[axis] = end - common->first[axis];
    if (common->extent[axis] <= 0) return false;
  }
  return true;
}

// The longest. The innermost fills lanes and cache lines, so it counts as shorter than it is.
static int axis_to_cut(const wp_shape *tile) {
  enum { RUN_WORTH = 16 };
  const int64_t *extents = tile->dims;
  const int innermost = tile->rank - 1;
  int longest = 0;
  for (int axis = 1; axis < innermost; axis++) {
    if (extents[axis] > extents[longest]) longest = axis;
  }
  return extents[longest] == 1 || extents[innermost] / RUN_WORTH > extents[longest] ? innermost : longest;
}

void wp_fit_tile(const wp_shape *shape, int64_t room, int64_t *tile) {
  wp_shape fitted = {shape->rank};
  for (int axis = 0; axis < shape->rank; axis++) fitted.dims[axis] = wp_min(tile[axis], shape->dims[axis]);
  while (wp_shape_elements(&fitted) > room) {
    const int axis = axis_to_cut(&fitted);
    fitted.dims[axis] = wp_max(fitted.dims[axis] / 2, 1);
  }
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    const int64_t units = wp_ceil_div(shape->dims[axis], fitted.dims[axis]);
    const int64_t parts = wp_ceil_div(units, room / wp_shape_elements(&fitted));
    fitted.dims[axis] = wp_min(fitted.dims[axis] * wp_ceil_div(units, parts), shape->dims[axis]);
    if (parts > 1) break;
  }
  memcpy(tile, fitted.dims, (size_t)shape->rank * sizeof *tile);
}
