// Proposes points of one strategy's space: a coarse grid, then descent from the best points so far, along
// each knob and among near neighbours on pairs of knobs.
#pragma once

#include "emulator/ops/space.h"

enum { WP_SEARCH_POINTS = 6000 };

typedef struct {
  uint8_t choices[WP_MAX_KNOBS];
  bool expanded;
  double time_us;  // the caller sets it; infinite if the point is illegal
} wp_search_point;

typedef struct {
  wp_space space;
  int proposed;  // points handed out
  int count;
  wp_search_point points[WP_SEARCH_POINTS];
  uint16_t seen[4 * WP_SEARCH_POINTS];  // a hash set of 1 + a point's number
} wp_search;

// The search must be zeroed but for its space.
void wp_search_begin(wp_search *search);

// NULL when there is nothing left to try. The point before must have its time by then.
wp_search_point *wp_search_next(wp_search *search);
