// Sets of a tensor's elements, as a few boxes.
#pragma once

#include <string.h>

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

static inline int64_t wp_element_number(const wp_shape *shape, const int64_t *at) {
  int64_t number = 0;
  for (int axis = 0; axis < shape->rank; axis++) number = number * shape->dims[axis] + at[axis];
  return number;
}

// Counts through a box's first `axes` axes. False after the last.
static inline bool wp_next_in_box(const wp_box *box, int axes, int64_t *at) {
  for (int axis = axes - 1; axis >= 0; axis--) {
    if (++at[axis] < box->first[axis] + box->extent[axis]) return true;
    at[axis] = box->first[axis];
  }
  return false;
}

// A box lies in runs of consecutive elements, all of one length.
typedef struct {
  int64_t length;
  int outer_axes;           // that part the runs, and that wp_next_in_box counts through
  int64_t at[WP_MAX_RANK];  // where this one starts
} wp_box_run;

static inline wp_box_run wp_first_run(const wp_shape *shape, const wp_box *box) {
  int axis = shape->rank - 1;
  wp_box_run run = {box->extent[axis]};
  while (axis > 0 && box->extent[axis] == shape->dims[axis]) run.length *= box->extent[--axis];
  run.outer_axes = axis;
  memcpy(run.at, box->first, sizeof run.at);
  return run;
}

// Makes a tile of at most `room` elements. It starts from `tile`, halves that until it fits, and then grows
// it by multiples from the innermost axis outward.
void wp_fit_tile(const wp_shape *shape, int64_t room, int64_t *tile);
