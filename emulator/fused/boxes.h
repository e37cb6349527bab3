// Sets of a tensor's elements, as a few boxes.
#pragma once

#include "emulator/base/numbers.h"
#include "emulator/base/tensor.h"

typedef struct {
  int64_t first[WP_MAX_RANK], extent[WP_MAX_RANK];
} wp_box;

// A shape, cut into equal tiles that are numbered row-major. The last on each axis may be smaller.
typedef struct {
  wp_shape shape;
  int64_t tile[WP_MAX_RANK];
} wp_grid;

// They do not overlap.
typedef struct {
  int count;
  wp_box boxes[2 * WP_MAX_RANK - 1];
} wp_boxes;

int64_t wp_grid_tiles(const wp_grid *grid);
void wp_grid_tile(const wp_grid *grid, int64_t number, wp_box *tile);

// The elements of a run of tiles.
void wp_boxes_of_tiles(const wp_grid *grid, wp_range tiles, wp_boxes *set);

// A run of elements, counted row-major.
void wp_boxes_of_elements(const wp_shape *shape, wp_range elements, wp_boxes *set);

// False if they have nothing in common.
bool wp_box_intersect(int rank, const wp_box *a, const wp_box *b, wp_box *common);
